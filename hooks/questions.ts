// Hand Python Claude's calls of the tool for the open questions.

import type { On } from 'claude-code'

import { readOn } from './calls'
import { resultOf, start } from './job'
import type { State } from './state'

const CHARACTERS_SENT = 10_000

export function serveQuestions(on: On, state: State): void {
  on('tool.call', { tool: 'mcp__dream-pass__memory_questions' }, async ($, e) => {
    await readOn($, state, state.turn)
    const event = {
      kind: 'questions' as const,
      id: textOf(e.id),
      words: textOf(e.words),
      is_subagent: e.agentId !== undefined,
      typed: state.turn.typed.slice(-5).map(({ text }) => text),
      replies: state.turn.replies.slice(-5),
    }
    const { text, exit_code } = resultOf(state, await start($, state, event, ['result']).heard)

    return exit_code === 0 ? { result: text } : { deny: text }
  })
}

function textOf(value: unknown): string {
  return String(value ?? '').slice(0, CHARACTERS_SENT)
}
