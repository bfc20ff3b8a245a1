// Generated from memory_core/relay/ by `python -m tests.support.protocol`. Do not edit.

export const PROTOCOL = 3

export const DREAM_WORDS = ["preview", "about", "deep", "status", "stop", "show", "undo", "redo", "review", "check", "list", "search", "promote", "demote", "why", "lock", "unlock", "archive", "restore", "forget", "rule", "projects", "move", "export", "import", "where", "doctor"]

export const BEFORE_A_REASON = " user said:\n"

export type Message = Alive | Anchored | Ask | Band | MayRead | MayWrite | Occurrences | Orders | Pane | Result | Ruling | Shown | Signal | Watch | Written

export type Alive = {
  type: "alive"
  python: string | null
}

export type Anchored = {
  type: "anchored"
  top: string
  opening: Array<string>
  changing: Readonly<Record<string, Array<string>>>
  errors: Array<string>
  basis: string
}

export type Ask = {
  type: "ask"
  model: string
  parts: Array<AskPart>
  max_tokens: number
  timeout_ms: number
}

export type AskPart = {
  role: "user" | "assistant"
  text: string
  is_cached: boolean
}

export type Band = {
  type: "band"
  slot: "dream" | "memory" | "review" | "notice" | "welcome" | "offer" | "purged" | "rule" | "harm"
  rows: Array<Row>
  rank: number
  stays: boolean
  on_hide: Press | null
  if_abandoned: Array<Row> | null
}

export type Button = {
  type: "button"
  key: string
  label: string
  press: Press | null
  hotkey: string | null
  rows_to_read: number
  is_plain: boolean
  has_focus: boolean
}

export type Choice = {
  file: string
  label: string
  facts: string
  marks: string
  words: string
}

export type Clue = {
  words: Array<string>
  parts: Array<string>
}

export type Diff = {
  type: "diff"
  source: string
}

export type Field = {
  type: "field"
  key: string
  label: string
  placeholder: string
  submit_label: string
  press: Press
}

export type MayRead = {
  type: "may-read"
  path: string
}

export type MayWrite = {
  type: "may-write"
  path: string
}

export type Occurrences = {
  type: "occurrences"
  agent: string
  texts: Array<string>
}

export type Orders = {
  type: "orders"
  folders: Array<string>
  section: string | null
  reminder: string | null
  release: string | null
  waits: boolean
  request_words: Array<string>
  news_file: string | null
  news_heading: string
  questions_tool: string | null
}

export type Pane = {
  type: "pane"
  title: string
  rows: Array<Row>
}

export type Press = {
  folder: string
  verb: "hide" | "undo" | "move" | "delete-left-over" | "accept" | "reject" | "answer" | "forget" | "lock" | "unlock" | "archive" | "restore" | "promote" | "promote-with-rules" | "demote" | "remind" | "ask" | "decline" | null
  page: "run" | "runs" | "diff" | "inbox" | "held" | "preview" | "forget" | "memories" | "found" | "memory" | "promote" | null
  id: string
  file: string
  slot: "dream" | "memory" | "review" | "notice" | "welcome" | "offer" | "purged" | "rule" | "harm"
  query: string
  is_archived: boolean
  came_from: "run" | "runs" | "diff" | "inbox" | "held" | "preview" | "forget" | "memories" | "found" | "memory" | "promote"
  words: string
}

export type Result = {
  type: "result"
  text: string
  exit_code: number
}

export type Row = {
  cells: Array<Text | Button | Diff | Table | Field>
  indent: number
  may_wrap: boolean
}

export type Ruling = {
  type: "ruling"
  decision: "deny" | "ask"
  reason: string
}

export type Shown = {
  type: "shown"
  texts: Array<string>
  has_room: boolean
}

export type Sieve = {
  tools: Array<string>
  kind: "shell" | "file" | "other"
  matches: Array<Clue>
  having: Array<Clue>
  with_directory: Array<Clue>
  quiet_in: Array<string>
}

export type Signal = {
  type: "deny" | "dreaming" | "stop" | "building" | "broken" | "failed"
  text: string
}

export type Table = {
  type: "table"
  key: string
  filter_key: string
  has_focus: boolean
  heading: string
  choices: Array<Choice>
  query: string
  opens: Press
  searches: Press
  buttons: Array<Button>
}

export type Text = {
  type: "text"
  text: string
  colour: "success" | "error" | "warning" | "suggestion" | null
  is_dim: boolean
  is_bold: boolean
  fit: "keep" | "cut" | "wrap"
}

export type Watch = {
  type: "watch"
  sieves: Array<Sieve>
  top: string
  files: Array<string>
  as_of_ms: number
}

export type Written = {
  type: "written"
  before: string | null
  after: string
  note: string
}

export type Job = {
  protocol?: number
  event: Hello | Prompted | Turn | TakenBack | Compaction | FileWrite | Checked | Opened | Erred | RulesChanged | Command | Questioned | Pressed
  facts: Facts
  options: Readonly<Record<string, unknown>>
}

export type Checked = {
  kind: "check"
  id: string
  tool: string
  input: Readonly<Record<string, unknown>>
  cwd: string
  agent?: string
  as_written?: Readonly<Record<string, unknown>> | null
  just_failed?: Array<Failure>
  turns_since?: number
}

export type Command = {
  kind: "command"
  name: string
  arguments: string
}

export type Compaction = {
  kind: "compaction"
  messages: Array<Utterance>
}

export type Erred = {
  kind: "erred"
  call: ToolCall
  agent?: string
}

export type Facts = {
  session: string
  launched_in: string
  version: string
  is_interactive: boolean
  surfaces?: Array<string>
  has_drawn?: boolean
  model?: string
  is_cache_warm?: boolean
  is_writing_denied?: boolean
  transcript?: string | null
  prompt_row?: string
  started_by?: string
  memory_section?: string | null
  is_memory_enabled?: boolean | null
  loaded?: Loaded | null
  policy?: Policy | null
  plan_usage?: Array<number>
  is_told?: boolean
  is_dreaming?: boolean
  anchored_basis?: string | null
}

export type Failure = {
  id: string
  tool: string
  input: Readonly<Record<string, unknown>>
  error: string
}

export type FileWrite = {
  kind: "write"
  path: string
  cwd: string
  is_subagent: boolean
  content?: string | null
  old?: string
  new?: string
  replaces_all?: boolean
  typed?: Array<string>
  replies?: Array<Reply>
  calls?: Array<ToolCall>
}

export type Hello = {
  kind: "hello"
}

export type Loaded = {
  at: string
  files: Array<LoadedFile>
}

export type LoadedFile = {
  path: string
  kind: string
}

export type Opened = {
  kind: "opened"
  path: string
  cwd: string
  change?: string
  agent?: string
}

export type Policy = {
  deny?: Array<string>
  ask?: Array<string>
  excludes?: Array<string>
}

export type Pressed = {
  kind: "press"
  press: Press
}

export type Prompted = {
  kind: "prompted"
  id: string
  at: string
  typed: string
  previous_answer?: string
}

export type Questioned = {
  kind: "questions"
  id?: string
  words?: string
  is_subagent?: boolean
  typed?: Array<string>
  replies?: Array<Reply>
}

export type Reply = {
  row: string
  call?: ToolCall | null
  error?: string
  answers?: unknown
  has_text_beside?: boolean
}

export type RulesChanged = {
  kind: "rules-changed"
}

export type TakenBack = {
  kind: "taken-back"
  rows: Array<string>
}

export type ToolCall = {
  tool: string
  path?: string
  command?: string
  has_failed?: boolean
  output?: string
}

export type Turn = {
  kind: "turn"
  at: string
  typed: Array<string>
  prompt_ids?: Array<string>
  replies?: Array<Reply>
  answer: string
  previous_answer?: string
  calls?: Array<ToolCall>
  usage?: Array<Usage>
}

export type Usage = {
  input_tokens?: number | null
  output_tokens?: number | null
  cache_creation_input_tokens?: number | null
  cache_read_input_tokens?: number | null
}

export type Utterance = {
  role: string
  text: string
}
