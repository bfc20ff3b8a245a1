// Hand Python each Write or Edit that may be in the memory folder.

import type { EngineInterface, On } from 'claude-code'

import { callsOfAgent, readOn } from './calls'
import { start } from './job'
import type { State } from './state'
import { comparable } from './text'

export function guardWrites(on: On, state: State): void {
  // tool.run comes after the user's permission rules, prompts and hooks, so those come first.
  // Literal names, which the host matches itself. With a RegExp, every tool call would pay for a trip to this module.
  on('tool.run', { tool: ['Write', 'Edit'] }, async ($, e, next) => {
    if (!(await mayBeMemory($, state, e.file_path))) {
      return next(e)
    }

    await readOn($, state, state.turn)
    const edit = e.tool === 'Edit' ? { old: e.old_string, new: e.new_string, replaces_all: e.replace_all === true } : undefined
    const event = {
      kind: 'write' as const,
      path: e.file_path,
      cwd: await $.session.cwd(),
      is_subagent: e.agentId !== undefined,
      typed: state.turn.typed.slice(-1).map(({ text }) => text),
      replies: state.turn.replies.slice(-5),
      calls: [...state.turn.calls, ...(await callsOfAgent($, e.agentId))],
      ...(e.tool === 'Write' ? { content: e.content } : edit),
    }
    const message = await start($, state, event, ['deny', 'written']).heard

    if (message?.type === 'deny') {
      return { deny: message.text }
    }

    if (message?.type !== 'written') {
      return next(e)
    }

    const common = { filePath: e.file_path, originalFile: message.before, structuredPatch: [] }
    const result = edit
      ? { ...common, oldString: edit.old, newString: edit.new, replaceAll: edit.replaces_all, userModified: false }
      : { ...common, type: message.before === null ? ('create' as const) : ('update' as const), content: message.after }

    return { result, context: [message.note] }
  }).catch(($, e, next) => next(e))
}

/** A sieve that errs towards yes, so that other writes never start Python. Only Markdown is worth following links for. */
async function mayBeMemory($: EngineInterface, state: State, path: string): Promise<boolean> {
  const isMarkdown = /\.md$/i.test(path)

  if (state.orders === undefined && isMarkdown) {
    await state.greeted
  }

  const folders = (state.orders?.folders ?? []).map(comparable)
  const isInside = (candidate: string) => folders.some(folder => comparable(candidate).startsWith(folder))

  if (folders.length === 0) {
    return false
  }

  return isInside(path) || /^~|(^|[\\/])\.\.[\\/]/.test(path) || (isMarkdown && isInside(await realParent($, path)))
}

/** The real path of the nearest directory above that exists. The host itself refuses to write through a link to a file. */
async function realParent($: EngineInterface, path: string): Promise<string> {
  const parent = path.replace(/[\\/]*[^\\/]*$/, '') || '.'
  const stat = await $.fs.stat(parent, { resolve: true }).catch(() => undefined)

  return stat?.realPath ?? (parent === path ? path : realParent($, parent))
}
