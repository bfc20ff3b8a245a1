// The rows of the conversation in which the user had a hand, and those that they take back.
// Python takes the user's own words out of them: see memory_core/claude/said.py.

import type { EngineInterface, On } from 'claude-code'

import { catchUp, listed } from './calls'
import { clearWhatWasRead, start } from './job'
import type { State } from './state'
import { shortened } from './text'

// Under -p the host does not say who a prompt's row is from.
const APPENDED_FOR_USER = ['composer', 'bridge', 'sdk', 'unclassified']
const SUBMISSIONS_KEPT = 50

/** A prompt is said once it has a row. One that a hook blocks, or that is withdrawn from the queue, never gets one. */
export function followWords(on: On, state: State): void {
  let submitted: { text: string; isEntering: boolean }[] = []

  on('prompt.submit', { origin: { kind: /^(composer|bridge|sdk)$/ } }, async ($, e, next) => {
    if (e.isMeta) {
      return next(e)
    }

    clearWhatWasRead($, state)
    // In case the host had not yet done so as the turn ended.
    e.turnId === undefined && (await takeBackIfReturned($, state))

    const submission = { text: e.command?.args ?? e.text, isEntering: e.turnId === undefined }
    submitted = [...submitted.slice(-SUBMISSIONS_KEPT), submission]
    const entered = await next(e).finally(() => (submission.isEntering = false))

    if (entered.drop === undefined) {
      submission.text = e.command?.args ?? entered.text
    } else {
      submitted = submitted.filter(each => each !== submission)
    }

    return entered
  }).catch((_, e, next) => next(e))

  on('session.append', { door: ['prompt', 'command', 'delivery'] }, async ($, e, next) => {
    const appended = await next(e)
    const { type, isMeta, content } = e.message

    if (e.agentId !== undefined || type === 'system' || isMeta || !APPENDED_FOR_USER.includes(e.origin.kind)) {
      return appended
    }

    const text = content.flatMap(block => (block.type === 'text' ? [block.text] : [])).join('\n')
    // A message that was withdrawn and then added to is inside the one that replaced it.
    const [submission] = submitted
      .filter(each => each.isEntering || text.includes(each.text))
      .sort((one, other) => Number(other.isEntering) - Number(one.isEntering) || other.text.length - one.text.length)
    submitted = submitted.filter(each => each !== submission)

    if (e.door === 'delivery') {
      // The host has wrapped it in words of its own.
      submission && hear($, state, e.uuid, submission.text, false)
    } else if (submission || (e.door === 'prompt' && e.origin.kind !== 'unclassified')) {
      // A command that runs as a fork is never submitted.
      hear($, state, e.uuid, text, true)
    }

    return appended
  }).catch((_, e, next) => next(e))

  on('session.load', async ($, e, next) => {
    if (e.messages === undefined || e.id !== (await $.session.id())) {
      return next(e)
    }

    const lastKept = e.messages.findLast(({ handle }) => handle)?.handle
    const rewound = listed(await $.session.messages(lastKept ? { after: lastKept } : { last: 4096 }))
    const loaded = await next(e)

    if (loaded.skip === undefined) {
      state.turn.calls = []
      state.listeners.delete('')
      await takeBack($, state, rewound.flatMap(row => (row.role === 'user' && row.uuid ? [row.uuid] : [])))
    }

    return loaded
  }).catch((_, e, next) => next(e))
}

/** Esc before Claude has begun puts the prompt back in the box, and takes its row out of the conversation. */
export async function takeBackIfReturned($: EngineInterface, state: State): Promise<void> {
  // Compaction takes rows out too.
  const prompt = state.turn.typed.findLast(({ opensTurn, thread }) => opensTurn && thread === state.thread)

  if (prompt && !Array.isArray(await $.session.messages({ after: prompt.row })) && prompt.thread === state.thread) {
    await takeBack($, state, [prompt.row])
  }
}

async function takeBack($: EngineInterface, state: State, dropped: string[]): Promise<void> {
  // A message that came in mid-turn, and a reply to a subagent, are not among the conversation's messages.
  const first = state.heardRows.findIndex(row => dropped.includes(row))
  const heard = first < 0 ? [] : state.heardRows.splice(first)
  const rows = [...dropped.filter(row => !heard.includes(row)), ...heard]
  state.turn.typed = state.turn.typed.filter(({ row }) => !heard.includes(row))
  state.turn.replies = state.turn.replies.filter(({ row }) => !heard.includes(row))

  if (!state.broken && rows.length > 0) {
    start($, state, { kind: 'taken-back', rows })
  }

  await catchUp($, state)
}

/** A prompt that may be a request to remember is shown to Python at once, since its turn may never end. */
function hear($: EngineInterface, state: State, row: string, whole: string, opensTurn: boolean): void {
  const { lastAnswer, thread } = state
  const typed = shortened(whole)
  const lowered = typed.toLowerCase()
  state.turn.typed.push({ row, text: typed, opensTurn, thread })
  state.heardRows.push(row)
  state.promptRow = row

  const show = async () => {
    await state.greeted

    if (state.orders?.request_words.some(word => lowered.includes(word))) {
      const at = new Date().toISOString()
      await start($, state, { kind: 'prompted', id: row, at, typed, previous_answer: lastAnswer }).ended
    }
  }
  const shown = show().catch(() => {})

  if (!state.isInteractive) {
    $.session.waitUntil(shown, { label: 'record a request to remember' })
  }
}
