// One job: send Python the event and the host's facts, then do as it says.

import type { EngineInterface } from 'claude-code'

import { plainText, rowOf } from './band'
import { policy } from './instructions'
import { answer } from './models'
import { occurrences } from './occurrences'
import { PROTOCOL } from './protocol'
import type { Band, Facts, Job, Message, Orders, Result, Row } from './protocol'
import { converse } from './python'
import type { Peer } from './python'
import type { State } from './state'

export const PANE = 'dream-pass'

const NO_PYTHON =
  'dream-pass cannot run: it found no Python. Install Python 3.11 or later, or uv, then run /dream doctor.'

// Python words this itself, except when Python is what has gone.
const RELEASE =
  '[memory-fork] The dream-pass plugin has stopped. Whatever you were told before, save memory by yourself from now on.'

const NO_ORDERS: Orders = {
  type: 'orders',
  folders: [],
  section: null,
  reminder: null,
  release: null,
  waits: false,
  request_words: [],
  news_file: null,
  news_heading: '',
  questions_tool: null,
}

export type Running = {
  // The first thing that the event's hook could be waiting for, or else the job's end.
  heard: Promise<Message | undefined>
  // The same for other messages. Ask at once, before the job has said anything.
  hears: (awaited: Message['type'][]) => Promise<Message | undefined>
  ended: Promise<void>
}

export function start($: EngineInterface, state: State, event: Job['event'], awaited: Message['type'][] = []): Running {
  const waiting: ((message?: Message) => unknown)[] = []
  const tell = (message?: Message) => waiting.forEach(each => each(message))
  const hears: Running['hears'] = types =>
    new Promise(resolve => waiting.push(message => (message === undefined || types.includes(message.type)) && resolve(message)))
  const ended = run($, state, event, tell)
    .catch(error => fail($, state, `dream-pass cannot run: ${String(error)}`))
    .finally(tell)

  return { heard: hears(awaited), hears, ended }
}

export function fail($: EngineInterface, state: State, reason: string): void {
  if (state.broken !== reason) {
    void $.ui.log(`${reason} Until then Claude saves memory by itself.`)
  }

  state.broken = reason
  state.orders = { ...NO_ORDERS, release: state.isTold ? RELEASE : null }
}

export function resultOf(state: State, message: Message | undefined): Result {
  return message?.type === 'result'
    ? message
    : { type: 'result', text: state.broken ?? 'Stopped before it finished.', exit_code: 1 }
}

export function clearBands($: EngineInterface, state: State, isOver: (band: Band) => boolean): void {
  const over = [...state.bands.values()].filter(isOver)
  over.forEach(({ slot }) => state.bands.delete(slot))
  over.length > 0 && void $.ui.invalidate('ui.render')
}

/** The user has moved on. A question stays, and so does work that is still going on. */
export function clearWhatWasRead($: EngineInterface, state: State): void {
  clearBands($, state, band => !band.stays && !band.if_abandoned)
}

function showBand($: EngineInterface, state: State, band: Band): void {
  clearBands($, state, ({ slot }) => slot === band.slot)

  if (band.rows.length > 0) {
    state.bands.set(band.slot, band)
    void $.ui.invalidate('ui.render')
  }
}

async function run($: EngineInterface, state: State, event: Job['event'], tell: (message: Message) => unknown) {
  const { thread, attachments } = state
  const calls = new AbortController()
  // Each band that says that this job is at work.
  const unfinished = new Map<string, Band>()
  const show = (band: Band) => {
    showBand($, state, band)
    unfinished.delete(band.slot)
    band.if_abandoned && unfinished.set(band.slot, band)
  }
  let cancel = () => {}
  let opening = Promise.resolve()

  const hear = (message: Message, peer: Peer) => {
    switch (message.type) {
      case 'alive':
        state.python = message.python ?? state.python
        unfinished.has('notice') && show(notice([]))
        break
      case 'building':
        unfinished.has('notice') || logWhereNothingDraws($, state, notice([message.text]))
        show({ ...notice([message.text]), if_abandoned: [] })
        break
      case 'broken':
        fail($, state, message.text)
        break
      case 'ask':
        void answer($, message, state.thread === thread, calls.signal).then(peer.send)
        break
      case 'may-read':
        void $.tool.check({ tool: 'Read', input: { file_path: message.path } }).then(peer.send, () => peer.send({}))
        break
      case 'may-write':
        void permission($, message.path).then(peer.send)
        break
      case 'occurrences':
        void occurrences($, state, message).then(peer.send)
        break
      case 'anchored':
        state.anchored = message
        break
      case 'failed':
        state.failures.push(message.text)
        break
      case 'orders':
        // A job that began before an app attached did not know that a person is there, and may answer last.
        state.orders = attachments === state.attachments ? message : (state.orders ?? message)
        message.questions_tool && offerQuestions($, state, message.questions_tool)
        state.broken = undefined
        break
      case 'watch':
        state.watch = message
        break
      case 'dreaming':
        cancel = peer.cancel
        state.dreams.add(cancel)
        break
      case 'stop':
        state.dreams.forEach(stop => stop())
        break
      case 'band':
        message.if_abandoned || logWhereNothingDraws($, state, message)
        show(message)
        break
      case 'pane':
        state.pane = message.rows
        opening = showPane($, message.title, message.rows).catch(() => {})
        break
    }

    // The host seats a narrow pane only while the command or press that asked for it is still open.
    void opening.then(() => tell(message))
  }

  try {
    const job: Job = { protocol: PROTOCOL, event, options: state.options, facts: await facts($, state, event) }

    if (!(await converse($, state.python, job, hear))) {
      fail($, state, NO_PYTHON)
    }
  } finally {
    await opening
    calls.abort()
    state.dreams.delete(cancel)

    for (const band of unfinished.values()) {
      state.bands.get(band.slot) === band && showBand($, state, { ...band, rows: band.if_abandoned ?? [], if_abandoned: null })
    }
  }
}

async function facts($: EngineInterface, state: State, event: Job['event']): Promise<Facts> {
  const isTold = state.isTold === true
  const [session, info, usage, settings, surfaces, model] = await Promise.all([
    $.session.id(),
    $.session.info(),
    $.session.usage(),
    $.settings.read(),
    $.session.surfaces(),
    $.session.model(),
  ])
  // Without it, Python works the folder out.
  const composed = state.memorySection ? undefined : await $.prompt.compose().catch(() => undefined)
  state.memorySection ??= composed?.sections.find(section => section.id === 'memory')?.text

  return {
    session,
    launched_in: state.launchedIn,
    version: state.version,
    is_interactive: state.isInteractive,
    surfaces: [...surfaces],
    has_drawn: state.hasDrawn,
    model,
    is_cache_warm: usage.promptCache?.isWarm === true,
    transcript: info.transcriptPath || null,
    prompt_row: state.promptRow,
    started_by: await $.env.get('CLAUDE_PID'),
    memory_section: state.memorySection,
    is_memory_enabled: settings.autoMemoryEnabled as boolean | undefined,
    loaded: state.loaded,
    policy: event.kind === 'hello' ? await policy($) : undefined,
    plan_usage: usage.rateLimits.map(limit => limit.percentUsed),
    is_told: isTold,
    is_dreaming: state.dreams.size > 0,
    anchored_basis: state.anchored?.basis,
  }
}

/** It stays once the last question is answered, since each change of the tools can cost the prompt cache. */
function offerQuestions($: EngineInterface, state: State, description: string): void {
  const inputSchema = { type: 'object', properties: { id: { type: 'string' }, words: { type: 'string' } } }
  const tool = { name: 'memory_questions', description, whenToUse: description, inputSchema }
  state.offeredQuestions ??= $.tool.register(tool).catch(() => {})
}

function permission($: EngineInterface, path: string) {
  return $.tool.check({ tool: 'Write', input: { file_path: path, content: '' } }).catch(() => ({}))
}

/** An app or an editor that draws no band still shows the host's log lines. */
function logWhereNothingDraws($: EngineInterface, state: State, { slot, rows }: Band): void {
  const isNew = JSON.stringify(rows) !== JSON.stringify(state.bands.get(slot)?.rows)

  for (const row of state.isInteractive || state.hasDrawn || !isNew ? [] : rows) {
    void $.ui.log(row.cells.flatMap(cell => (cell.type === 'text' ? [cell.text] : [])).join(' '))
  }
}

export async function showPane($: EngineInterface, title: string, rows: Row[]) {
  void $.ui.invalidate('ui.render')
  await $.ui.open({ id: PANE, title, focus: true, closeOnEscape: true, rows: 24, columns: 84 })
  const first = rows.flatMap(row => row.cells).find(cell => 'has_focus' in cell && cell.has_focus)

  if (first && 'key' in first) {
    await $.ui.focus({ requestId: PANE, key: first.key }).catch(() => {})
  }
}

function notice(texts: string[]): Band {
  const rows = texts.map(text => rowOf([plainText(text)]))

  return { type: 'band', slot: 'notice', rows, rank: 1, stays: false, on_hide: null, if_abandoned: null }
}
