// The tool calls of a turn, read from the conversation afterwards, which costs the calls themselves nothing.

import type { EngineInterface, SessionMessage } from 'claude-code'

import type { ToolCall } from './protocol'
import type { State } from './state'

const COMMAND_CHARACTERS = 1000
const CALLS_SENT = 1000

/** The calls since the last look, subagents' included. */
export async function newCalls($: EngineInterface, state: State): Promise<ToolCall[]> {
  const since = state.lastRow ? await $.session.messages({ after: state.lastRow }) : undefined
  // A row that compaction dropped anchors nothing.
  const rows = Array.isArray(since) ? since : listed(await $.session.messages({ last: 4096 }))
  state.lastRow = rows.at(-1)?.uuid ?? state.lastRow

  return (await callsIn($, rows)).slice(-CALLS_SENT)
}

/** A resumed conversation's calls are not this turn's. */
export async function skipOldCalls($: EngineInterface, state: State): Promise<void> {
  state.lastRow = listed(await $.session.messages({ last: 1 })).at(-1)?.uuid
}

export async function callsOfAgent($: EngineInterface, agentId: string | undefined): Promise<ToolCall[]> {
  return agentId ? callsIn($, listed(await $.session.messages({ agentId }))) : []
}

async function callsIn($: EngineInterface, rows: SessionMessage[]): Promise<ToolCall[]> {
  const calls: ToolCall[] = []

  for (const { tool, input, isError, agentId } of rows.flatMap(row => row.toolUses)) {
    calls.push({ tool, path: words(input.file_path), command: words(input.command), has_failed: Boolean(isError) })

    calls.push(...(await callsOfAgent($, agentId)))
  }

  return calls
}

function listed(rows: unknown): SessionMessage[] {
  return Array.isArray(rows) ? rows : []
}

function words(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, COMMAND_CHARACTERS) : ''
}
