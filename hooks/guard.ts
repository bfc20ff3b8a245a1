// Ask Python about a write that may be into the memory folder.

import type { EngineInterface, On } from 'claude-code'

import { start } from './job'
import type { State } from './state'

export function guardWrites(on: On, state: State): void {
  // Literal names, which the host matches itself. With a RegExp, every tool call would pay for a trip to this module.
  on('tool.call', { tool: ['Write', 'Edit'] }, async ($, e, next) => {
    if (!(await mayBeMemory($, state, e.file_path))) {
      return next(e)
    }

    const event = { kind: 'guard' as const, path: e.file_path, cwd: await $.session.cwd(), is_subagent: e.agentId !== undefined }
    const message = await start($, state, event, ['deny']).heard

    return message?.type === 'deny' ? { deny: message.text } : next(e)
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

function comparable(path: string): string {
  return `${path}/`.replace(/[\\/]+/g, '/').normalize().toLowerCase()
}
