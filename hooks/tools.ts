// Tool calls: note them for the turn's job, and ask Python about a write that may be into the memory folder.

import type { EngineInterface, On } from 'claude-code'

import { start } from './job'
import type { State } from './state'

const WRITERS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit']
const CALLS_KEPT = 500

export function watchTools(on: On, state: State): void {
  on('tool.call', async ($, e, next) => {
    const input = e as { file_path?: string; notebook_path?: string; command?: unknown }
    const path = WRITERS.includes(e.tool) ? (input.file_path ?? input.notebook_path) : undefined

    if (path && (await mayBeMemory($, state, path))) {
      const event = { kind: 'guard', path, cwd: await $.session.cwd(), is_subagent: e.agentId !== undefined }
      const message = await start($, state, event, ['deny']).heard

      if (message?.type === 'deny') {
        return { deny: message.text }
      }
    }

    const { calls } = state.turn
    const result = await next(e)
    const command = typeof input.command === 'string' ? input.command.slice(0, 2000) : undefined
    const isNews = path || command ? calls.length < CALLS_KEPT : !calls.some(call => call.tool === e.tool)

    if (isNews && result.deny === undefined && !result.isError) {
      calls.push({ tool: e.tool, path, command })
    }

    return result
  }).catch(($, e, next) => next(e))
}

/** A sieve that errs towards yes, so that other writes never start Python. */
async function mayBeMemory($: EngineInterface, state: State, path: string): Promise<boolean> {
  if (state.stance === undefined && /\.md$/i.test(path)) {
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
