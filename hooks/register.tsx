// The relay. Claude Code gives these events only to a hooks module, so this one passes them to Python.

import type { EngineInterface, On, Register } from 'claude-code'

import { hearRepliesToAgent, readOn } from './calls'
import { draw } from './draw'
import { guardWrites } from './guard'
import { followInstructions } from './instructions'
import { clearWhatWasRead, fail, resultOf, start } from './job'
import type { Running } from './job'
import { followPrompts, skipOldNews } from './prompts'
import { DREAM_WORDS } from './protocol'
import { serveQuestions } from './questions'
import { watchCalls } from './rules'
import { showMemories } from './showing'
import { initial, newTurn } from './state'
import type { State } from './state'
import { shortened } from './text'
import { followWords, takeBackIfReturned } from './words'

// The first with $.process.open. On an older one Python cannot be started, so the relay must say so.
const OLDEST_HOST = '2.1.337'
// Starting a process blocks the host for a moment, so let it finish the turn first.
const AFTER_THE_TURN_MS = 25
// Of a turn's prompts, and of its replies. Together they must fit in one send.
const MESSAGES_SENT = 15

export const register: Register = (on, options) => {
  const state = initial(options)

  on('session.start', async ($, e, next) => {
    state.launchedIn = e.cwd
    state.isInteractive = e.isInteractive
    state.version = await versionOf($)

    await $.command.register({
      name: 'dream',
      description: 'Tidy the memory folder, or show, review or undo what was done',
      argumentHint: `[${DREAM_WORDS.join('|')}]`,
      immediate: true,
    })
    await $.command.register({
      name: 'memory-fork',
      description: "Show this conversation's memory saves",
      argumentHint: '[undo|on|off]',
      immediate: true,
    })

    if (isTooOld(state)) {
      fail($, state, `dream-pass needs Claude Code ${OLDEST_HOST} or later. Please update: run \`claude update\`.`)
    } else {
      const hello = greet($, state)

      if (!e.isInteractive && (await mayWait($))) {
        await hello.ended
        state.waits = state.orders?.waits === true
        state.waits && waitAtStop(on, state)
      }
    }

    return next(e)
  })

  on('command.run', { command: 'dream' }, ($, e) => command($, state, e.command, e.args))
  on('command.run', { command: 'memory-fork' }, ($, e) => command($, state, e.command, e.args))

  // The desktop app and editors attach after the start. With a person there, the orders may differ.
  on('session.attach', async ($, e, next) => {
    const attached = await next(e)

    if (!state.isInteractive && !state.broken) {
      state.attachments += 1
      greet($, state)
    }

    return attached
  })

  on('turn.complete', async ($, e, next) => {
    e.agentId === undefined && e.usage && state.turn.usage.push(e.usage)

    if (e.agentId !== undefined) {
      hearRepliesToAgent($, state, e.agentId).catch(() => {})
    } else if (e.reason !== 'answer') {
      const ended = endTurnCutShort($, state, e.answer).catch(() => {})
      state.waits && (await ended)
    } else if (!state.waits) {
      endTurn($, state, e.answer).catch(() => {})
    }

    return next(e)
  })

  on('session.compact', async ($, e, next) => {
    if (e.trigger === 'precompute') {
      return next(e)
    }

    // Whatever was shown with a file is about to be dropped.
    state.listeners.delete(e.agentId ?? '')

    if (e.agentId !== undefined) {
      return next(e)
    }

    const messages = e.messages.filter(({ text }) => text).slice(-100).map(({ role, text }) => ({ role, text: text.slice(0, 6000) }))
    const job = state.broken ? undefined : start($, state, { kind: 'compaction', messages })
    // Compaction can come in the middle of a turn, and drop the calls that it has made so far.
    readOn($, state, state.turn).catch(() => {})
    const compacted = await next(e)
    state.thread += 1
    state.waits && (await job?.ended)

    return compacted
  }).catch(($, e, next) => next(e))

  on('session.end', ($, e, next) => {
    // What was typed in a turn that never finished stays, and is judged with the next one.
    Object.assign(state, { thread: state.thread + 1, isTold: undefined, promptRow: undefined, lastAnswer: '' })
    state.listeners.clear()

    return next(e)
  })

  followInstructions(on, state)
  followPrompts(on, state)
  watchCalls(on, state)
  followWords(on, state)
  guardWrites(on, state)
  serveQuestions(on, state)
  showMemories(on, state)
  draw(on, state)
}

/**
 * Under -p an awaited turn.complete is cut at 60 s. Stop comes just before it, and is not.
 * Any hook costs a turn some two milliseconds, so only a session that waits gets this one.
 */
function waitAtStop(on: On, state: State): void {
  on('classic.Stop', async ($, e, next) => {
    await endTurn($, state, e.last_assistant_message ?? '')

    return next(e)
  }).catch(($, e, next) => next(e))

  // Under -p, this is the one answer of a hook's that the host prints on standard error.
  on('classic.SessionEnd', async ($, e, next) => {
    const ended = await next(e)
    const failures = state.failures.splice(0)

    return failures.length > 0 ? { ...ended, block: `dream-pass: ${failures.join(' ')}` } : ended
  }).catch(($, e, next) => next(e))
}

async function command($: EngineInterface, state: State, name: string, words: string) {
  clearWhatWasRead($, state)
  const job = isTooOld(state) ? undefined : start($, state, { kind: 'command', name, arguments: words }, ['result'])
  const { text, exit_code } = resultOf(state, await job?.heard)

  return { ...(text && { text, isTextDisplayOnly: true as const }), exitCode: exit_code }
}

function greet($: EngineInterface, state: State): Running {
  const hello = start($, state, { kind: 'hello' }, ['orders', 'building'])
  state.greeted = hello.heard.then(() => (state.lastNews === undefined ? skipOldNews($, state) : undefined))
  state.firstAnchored = hello.hears(['anchored', 'building'])

  return hello
}

async function endTurn($: EngineInterface, state: State, answer: string): Promise<void> {
  const { turn, lastAnswer } = state
  state.turn = newTurn()
  state.lastAnswer = shortened(answer)

  if (!state.broken) {
    const event = { kind: 'turn' as const, at: new Date().toISOString(), answer: state.lastAnswer, previous_answer: lastAnswer }
    state.waits || (await $.clock.sleep(AFTER_THE_TURN_MS))
    await readOn($, state, turn)
    const prompts = turn.typed.slice(-MESSAGES_SENT)
    const words = { typed: prompts.map(({ text }) => text), prompt_ids: prompts.map(({ row }) => row) }
    await start($, state, { ...event, ...words, replies: turn.replies.slice(-MESSAGES_SENT), calls: turn.calls, usage: turn.usage }).ended
  }
}

/**
 * The prompt of an interrupted turn is judged with the next one, which often corrects it.
 * A reason or an answer has been given in full, and there may be no next prompt.
 */
async function endTurnCutShort($: EngineInterface, state: State, answer: string): Promise<void> {
  const { turn } = state
  await $.clock.sleep(AFTER_THE_TURN_MS)
  await takeBackIfReturned($, state)
  await readOn($, state, turn)

  if (turn === state.turn && turn.replies.length > 0) {
    await endTurn($, state, answer)
  }
}

async function versionOf($: EngineInterface): Promise<string> {
  try {
    return (await $.session.version()).version
  } catch {
    return '0' // Hosts from before this method throw.
  }
}

function isTooOld(state: State): boolean {
  return state.version.localeCompare(OLDEST_HOST, 'en', { numeric: true }) < 0
}

/** Whether it is worth waiting to hear what Python makes of these variables. */
async function mayWait($: EngineInterface): Promise<boolean> {
  return Boolean((await $.env.get('MEMORY_FORK_WAIT')) || (await $.env.get('DREAM_PASS_SYNC')))
}
