// What Python sends up. memory_core/screen/view.py and memory_core/relay/ define the same shapes.

export type Cell =
  | {
      type: 'text'
      text: string
      colour: 'success' | 'error' | 'warning' | 'suggestion' | null
      is_dim: boolean
      is_bold: boolean
      fit: 'keep' | 'cut' | 'wrap'
    }
  | {
      type: 'button'
      key: string
      label: string
      press: object | null
      hotkey: string | null
      is_plain: boolean
      has_focus: boolean
    }
  | { type: 'diff'; source: string }

export type Row = { cells: Cell[]; indent: number; may_wrap: boolean }

export type Stance = { folders: string[]; section: string | null; release: string | null }

export type Result = { text: string; exit_code: number }

export type Ask = {
  model: 'fork' | 'haiku' | 'sonnet'
  fixed: string
  data: string
  max_tokens: number
  timeout_ms: number
}

export type Message =
  | { type: 'alive'; python: string | null }
  | { type: 'building' | 'broken' | 'deny' | 'dreaming' | 'stop'; text: string }
  | ({ type: 'ask' } & Ask)
  | ({ type: 'stance' } & Stance)
  | ({ type: 'result' } & Result)
  | { type: 'band'; slot: string; rows: Row[]; if_abandoned: Row[] | null }
  | { type: 'pane'; title: string; rows: Row[] }
