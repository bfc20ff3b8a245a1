// What the host loaded as instructions, and what an organisation's settings keep from Claude.

import type { EngineInterface, On } from 'claude-code'

import type { Policy } from './protocol'
import type { State } from './state'

export function followInstructions(on: On, state: State): void {
  on('prompt.context', async ($, e, next) => {
    const context = await next(e)

    // It is unknown if another mod has rewritten the text. A later context, such as a subagent's, only adds to it.
    if (context.instructionFiles) {
      const files = [...(state.loaded?.files ?? []), ...context.instructionFiles]
      const byPath = new Map(files.map(({ path, kind }) => [path, { path, kind }]))
      state.loaded = { at: state.loaded?.at ?? new Date().toISOString(), files: [...byPath.values()] }
    }

    return context
  })
}

/** Only these lists, since the rest may hold a credential. */
export async function policy($: EngineInterface): Promise<Policy> {
  const settings = await $.settings.read({ source: 'policy' })
  const permissions = settings.permissions as Record<string, unknown> | undefined

  return { deny: strings(permissions?.deny), ask: strings(permissions?.ask), excludes: strings(settings.claudeMdExcludes) }
}

function strings(list: unknown): string[] {
  return Array.isArray(list) ? list.filter(each => typeof each === 'string') : []
}
