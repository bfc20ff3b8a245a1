// Hand Python each tool call that holds the literal words of a rule. Every other call passes without a process.

import type { EngineInterface, On } from 'claude-code'

import { start } from './job'
import type { Checked, Failure } from './protocol'
import { needsDirectory, sift } from './sieve'
import type { Input } from './sieve'
import type { State } from './state'

// One send to Python takes at most 4 MiB, and may hold a call three times.
const CHARACTERS_SENT = 350_000

type Call = { id: string; tool: string; input: Input; agentId: string | undefined }
type Earlier = Pick<Checked, 'as_written' | 'just_failed' | 'turns_since'>

/** The host takes no hook after the start, so this one sees every tool, whether or not there is a rule yet. */
export function watchCalls(on: On, state: State): void {
  // For a subagent whose conversation the host does not show us: its last call, if we stopped it.
  const stoppedBlindly = new Map<string | undefined, Failure>()

  on('tool.check', async ($, e, next) => {
    // Without an id it is only a question. Python asks one as it starts, so that must not wait for Python.
    if (!e.tool_use_id || state.broken) {
      return next(e)
    }

    const call = { id: e.tool_use_id, tool: e.tool, input: e.input as Input, agentId: e.agentId }
    const verdict = await next(e)
    const last = stoppedBlindly.get(e.agentId)
    stoppedBlindly.delete(e.agentId)
    await (state.watch ? state.lookedForRules : state.greeted)

    if (verdict.decision === 'deny' || !(await concernsARule($, state, call))) {
      lookForNewRules($, state)

      return verdict
    }

    const cwd = await $.session.cwd()
    const earlier = (await readConversation($, call)) ?? { just_failed: last ? [last] : [] }
    const event = shortened({ id: call.id, tool: call.tool, input: call.input, agent: e.agentId, cwd, ...earlier })
    const ruling = await start($, state, { kind: 'check', ...event }, ['ruling']).heard

    if (ruling?.type !== 'ruling') {
      return verdict
    }

    stoppedBlindly.set(e.agentId, { id: call.id, tool: call.tool, input: event.input, error: ruling.reason })

    return { decision: ruling.decision, reason: ruling.reason }
  }).catch(($, e, next) => next(e))
}

/**
 * A rule may have been switched on in a shell, or in another conversation. Python named the files that would show it.
 * Looking takes a millisecond or two, so it is done while the model thinks or a tool runs, for the call after that.
 */
export function lookForNewRules($: EngineInterface, state: State): void {
  const look = async () => {
    const { files = [], as_of_ms = 0 } = state.watch ?? {}
    const stats = await Promise.all(files.map(file => $.fs.stat(file).catch(() => undefined)))

    if (!state.broken && stats.some(stat => stat !== undefined && stat.mtimeMs > as_of_ms)) {
      await start($, state, { kind: 'rules-changed' }, ['watch']).heard
    }
  }

  state.lookedForRules = Promise.resolve(state.lookedForRules).then(look).catch(() => {})
}

async function concernsARule($: EngineInterface, state: State, call: Call): Promise<boolean> {
  const { sieves = [], top = '' } = state.watch ?? {}
  const cwd = needsDirectory(sieves, call.tool, call.input) ? await $.session.cwd() : ''
  const passed = sift(sieves, call.tool, call.input, cwd.startsWith(top) ? cwd.slice(top.length) : cwd)

  if (passed.length === 0) {
    return false
  }

  const session = await $.session.id()
  const here = [session, `${session}/${call.agentId ?? ''}`]

  return passed.some(({ quiet_in }) => !quiet_in.some(conversation => here.includes(conversation)))
}

/** The call as Claude wrote it, before any hook rewrote it, and how the calls that it made last went wrong. */
async function readConversation($: EngineInterface, call: Call): Promise<Earlier | undefined> {
  const messages = await $.session.messages({ as: 'api', agentId: call.agentId })

  if (!Array.isArray(messages)) {
    return undefined
  }

  const rows = messages.map(({ role, content }) => {
    const blocks = Array.isArray(content) ? content : []

    return { role, blocks, calls: blocks.filter(block => block.type === 'tool_use') }
  })
  const own = rows.findIndex(({ calls }) => calls.some(({ id }) => id === call.id))
  const before = own < 0 ? rows : rows.slice(0, own)
  const last = before.findLastIndex(({ calls }) => calls.length > 0)
  const since = before.slice(last + 1)
  const errors = since.flatMap(({ blocks }) => blocks).filter(block => block.type === 'tool_result' && block.is_error)

  return {
    as_written: rows[own]?.calls.find(({ id }) => id === call.id)?.input as Input | undefined,
    just_failed: (before[last]?.calls ?? []).flatMap(({ id, name, input }) => {
      const result = errors.find(block => block.tool_use_id === id)

      return result ? [{ id: String(id), tool: String(name), input: input as Input, error: JSON.stringify(result.content) }] : []
    }),
    turns_since: since.slice(0, -1).filter(({ role }) => role === 'assistant').length,
  }
}

function shortened<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, each) => (typeof each === 'string' ? each.slice(0, CHARACTERS_SENT) : each)))
}
