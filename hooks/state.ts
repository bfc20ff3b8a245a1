// The little that the relay keeps between events. Whatever must last is Python's, on disk.

import type { PluginOptions } from 'claude-code'

import type { Band, Anchored, Loaded, Orders, Reply, Row, ToolCall, Usage, Watch } from './protocol'

// A prompt, or with `opensTurn` false, a message that Claude was given in mid-turn.
type Typed = { row: string; text: string; opensTurn: boolean; thread: number }

export type TurnSoFar = { typed: Typed[]; replies: Reply[]; calls: ToolCall[]; usage: Usage[] }

export const newTurn = (): TurnSoFar => ({ typed: [], replies: [], calls: [], usage: [] })

// Claude or one subagent, since its conversation began, or was last compacted or rewound.
export type Listener = {
  // The occasions that Python has been asked about, and what it gave for them.
  asked: Set<string>
  given: string[]
  hasRoom: boolean
  lastAsk?: Promise<string[]>
}

export type State = {
  options: PluginOptions
  launchedIn: string
  isInteractive: boolean
  // Whether a headless run waits for the automatic jobs.
  waits: boolean
  version: string
  memorySection?: string
  loaded?: Loaded
  // The environment's own interpreter, once one has answered.
  python?: string
  // Why Python cannot run. It is said once, and only a command tries again.
  broken?: string
  orders?: Orders
  // How many apps and editors have attached.
  attachments: number
  watch?: Watch
  // Settles when the latest look for new rules is over.
  lookedForRules?: Promise<unknown>
  // Settles when the first job has given its orders, or will be a while.
  greeted: Promise<unknown>
  anchored?: Anchored
  // Settles when the first such table has come, or will be a while.
  firstAnchored: Promise<unknown>
  // By the subagent's id, which is empty for Claude.
  listeners: Map<string, Listener>
  // Whether Claude believes that memory is written for it. Unknown until the conversation's first prompt.
  isTold?: boolean
  // Goes up when compaction or /clear ends a thread, after which a fork no longer sees it.
  thread: number
  turn: TurnSoFar
  // The ids of the rows in which the user has had a hand, in order.
  heardRows: string[]
  // That of this conversation's latest prompt.
  promptRow?: string
  // The id of the last run that Claude has heard of, or that was made before it read the index.
  lastNews?: string
  // What a headless run says on standard error as it ends.
  failures: string[]
  hasDrawn: boolean
  // Set once Claude has been given the tool for the open questions.
  offeredQuestions?: Promise<unknown>
  // The conversation's last row whose tool calls have been counted.
  lastRow?: string
  lastAnswer: string
  // How to cancel each dream that is running.
  dreams: Set<() => unknown>
  // By slot, oldest first.
  bands: Map<string, Band>
  isBandPressed: boolean
  // Without rows of its own, the pane shows all that the band has to say.
  pane?: Row[]
}

export const initial = (options: PluginOptions): State => ({
  options,
  launchedIn: '',
  isInteractive: false,
  waits: false,
  version: '',
  greeted: Promise.resolve(),
  firstAnchored: Promise.resolve(),
  listeners: new Map(),
  attachments: 0,
  thread: 0,
  turn: newTurn(),
  heardRows: [],
  failures: [],
  hasDrawn: false,
  lastAnswer: '',
  dreams: new Set(),
  bands: new Map(),
  isBandPressed: false,
})
