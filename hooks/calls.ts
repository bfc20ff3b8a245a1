// The tool calls of a turn and the user's replies to them, read from the conversation afterwards,
// which costs the calls themselves nothing.

import type { EngineInterface, SessionMessage, ToolUseSummary } from 'claude-code'

import { BEFORE_A_REASON } from './protocol'
import type { Reply, ToolCall } from './protocol'
import type { State, TurnSoFar } from './state'
import { ends, shortened } from './text'

const COMMAND_CHARACTERS = 1000
const CALLS_SENT = 1000
const OUTPUT_CHARACTERS = 2000
// Of the latest calls, so that a long turn still fits in one send.
const OUTPUTS_SENT = 150
const ALL_ROWS = { last: 4096 }

/** Add to the turn what has happened since the last look, subagents' calls included. */
export async function readOn($: EngineInterface, state: State, turn: TurnSoFar): Promise<void> {
  const since = state.lastRow ? await $.session.messages({ after: state.lastRow }) : undefined
  // A row that compaction dropped anchors nothing.
  const rows = Array.isArray(since) ? since : listed(await $.session.messages(ALL_ROWS))
  state.lastRow = rows.at(-1)?.uuid ?? state.lastRow
  hearReplies(state, turn, rows)
  const calls = await callsIn($, rows)
  const latest = [...turn.calls, ...calls].slice(-CALLS_SENT)
  turn.calls = latest.map((call, at) => (at < latest.length - OUTPUTS_SENT ? { ...call, output: '' } : call))
}

/** A subagent asks for permission too, and may run on after the turn that started it. */
export async function hearRepliesToAgent($: EngineInterface, state: State, agentId: string): Promise<void> {
  const { turn } = state
  hearReplies(state, turn, listed(await $.session.messages({ agentId, ...ALL_ROWS })))
}

/** After a resume or a rewind. The calls so far are not this turn's, and its prompt replies to the last answer. */
export async function catchUp($: EngineInterface, state: State): Promise<void> {
  const rows = listed(await $.session.messages({ last: 20 }))
  state.lastRow = rows.at(-1)?.uuid
  state.lastAnswer = shortened(rows.findLast(({ role, text }) => role === 'assistant' && text)?.text ?? '')
}

export async function callsOfAgent($: EngineInterface, agentId: string | undefined): Promise<ToolCall[]> {
  return agentId ? callsIn($, listed(await $.session.messages({ agentId }))) : []
}

export function listed(rows: unknown): SessionMessage[] {
  return Array.isArray(rows) ? rows : []
}

async function callsIn($: EngineInterface, rows: SessionMessage[]): Promise<ToolCall[]> {
  const calls: ToolCall[] = []

  for (const use of rows.flatMap(row => row.toolUses)) {
    calls.push(callOf(use), ...(await callsOfAgent($, use.agentId)))
  }

  return calls
}

/** A sieve that errs towards yes: any result in which the user may have had a hand. */
function hearReplies(state: State, turn: TurnSoFar, rows: SessionMessage[]): void {
  const uses = new Map(rows.flatMap(row => row.toolUses).map(use => [use.tool_use_id, use]))

  for (const { uuid: row, text: beside, toolResults } of rows) {
    if (row === undefined || toolResults === undefined || state.heardRows.includes(row)) {
      continue
    }

    for (const { tool_use_id, text, isError, result } of toolResults) {
      const use = uses.get(tool_use_id)
      const reply: Reply = {
        row,
        call: use && callOf(use),
        error: isError && text.includes(BEFORE_A_REASON) ? shortened(text) : '',
        answers: use?.tool === 'AskUserQuestion' && !isError ? result : undefined,
        has_text_beside: beside !== '',
      }

      if (reply.error || reply.answers || reply.has_text_beside) {
        turn.replies.push(reply)
        state.heardRows.push(row)
      }
    }
  }
}

function callOf({ tool, input, isError, text }: ToolUseSummary): ToolCall {
  const command = words(input.command ?? input.skill)
  const output = command ? ends(text ?? '', OUTPUT_CHARACTERS) : ''

  return { tool, path: words(input.file_path), command, has_failed: Boolean(isError), output }
}

function words(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, COMMAND_CHARACTERS) : ''
}
