// Tool calls: note them for the turn's job, and ask Python about a write that may be into the memory folder.

import type { EngineInterface, On } from 'claude-code'

import { start } from './job'
import type { State, ToolCall } from './state'

const CALLS_KEPT = 500

type Outcome = { deny?: string; isError?: boolean }

// The host applies these matchers itself. A hook that it has to call costs a few milliseconds, so most calls match none.
export function watchTools(on: On, state: State): void {
  on('tool.call', { tool: /^(Write|Edit|MultiEdit)$/, file_path: /\.md$|memory/i }, async ($, e, next) => {
    const path = (e as { file_path: string }).file_path

    if (!(await mayBeMemory($, state, path))) {
      return next(e)
    }

    const event = { kind: 'guard', path, cwd: await $.session.cwd(), is_subagent: e.agentId !== undefined }
    const message = await start($, state, event, ['deny']).heard

    return message?.type === 'deny' ? { deny: message.text } : noted(state, { tool: e.tool, path }, await next(e))
  }).catch(($, e, next) => next(e))

  // What may read outside text, or write memory by another road. Python decides whether it did.
  on('tool.call', { tool: /^Web|mcp/i }, async ($, e, next) => noted(state, { tool: e.tool }, await next(e))).catch(
    ($, e, next) => next(e),
  )

  on('tool.call', { tool: /^(Bash|PowerShell)$/, command: /\.md\b|memory|curl|wget|WebRequest|\bgh /i }, async ($, e, next) => {
    const command = (e as { command: string }).command.slice(0, 2000)

    return noted(state, { tool: e.tool, command }, await next(e))
  }).catch(($, e, next) => next(e))
}

function noted<T extends object>(state: State, call: ToolCall, result: T): T {
  const { deny, isError } = result as Outcome

  if (deny === undefined && !isError && state.turn.calls.length < CALLS_KEPT) {
    state.turn.calls.push(call)
  }

  return result
}

/** A sieve that errs towards yes, so that other writes never start Python. */
async function mayBeMemory($: EngineInterface, state: State, path: string): Promise<boolean> {
  if (state.stance === undefined) {
    await state.greeted
  }

  const folders = (state.stance?.folders ?? []).map(comparable)
  const isInside = (candidate: string) => folders.some(folder => comparable(candidate).startsWith(folder))

  if (folders.length === 0) {
    return false
  }

  return isInside(path) || /^~|(^|[\\/])\.\.[\\/]/.test(path) || isInside(await realStart($, path))
}

/** The real path of the file, or of the nearest folder above it that exists. */
async function realStart($: EngineInterface, path: string): Promise<string> {
  const stat = await $.fs.stat(path, { resolve: true }).catch(() => undefined)
  const parent = path.replace(/[\\/]*[^\\/]*$/, '')

  return stat?.realPath ?? (parent && parent !== path ? realStart($, parent) : path)
}

function comparable(path: string): string {
  return `${path}/`.replace(/[\\/]+/g, '/').normalize().toLowerCase()
}
