// Fitting what Python has to say into the band's two rows. memory_core/screen/bands.py says what comes first.

import type { Band, Button, Row, Text } from './protocol'

const GAP = 2
// Less of a sentence than this says nothing.
const LEAST_CELLS = 20
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\p{Emoji_Presentation}]/gu

export const HIDE = 'band-hide'
export const MORE = 'band-more'

export type Fitted = {
  rows: Row[]
  // Those that Hide takes away.
  inView: Band[]
}

/** `bands` are the newest first. `hint` says how to reach the buttons. */
export function fit(bands: Band[], columns: number, hint: string): Fitted {
  const [lead, ...others] = bands.toSorted((one, other) => other.rank - one.rank)

  if (lead === undefined) {
    return { rows: [], inView: [] }
  }

  const all = [lead, ...others]

  if (all.every(band => buttonsOf(band).length === 0 && !band.on_hide) && linesOf(all.flatMap(textsOf), columns) <= 2) {
    return { rows: all.flatMap(band => band.rows), inView: all }
  }

  const said = [lead]
  let room = columns - width(wordsOf(lead))

  for (const band of others.filter(({ rank, stays }) => rank > 0 && !stays)) {
    if (room - GAP >= Math.min(width(wordsOf(band)), LEAST_CELLS)) {
      said.push(band)
      room -= GAP + width(wordsOf(band))
    }
  }

  const inView = [...said, ...others.filter(({ rank }) => rank === 0)]
  const isCut = room < 0 && said.at(-1)?.rows[0]?.cells.some(cell => cell.type === 'text' && cell.fit !== 'cut')
  // A question is answered only where all of it can be read.
  const isAnswerable = !lead.stays || width(wordsOf(lead)) <= columns
  const offered = inView.flatMap(buttonsOf).filter(({ press }) => isAnswerable || !press?.verb)
  const wanted = offered.filter((button, place) => offered.findIndex(each => nameOf(each) === nameOf(button)) === place)
  const hasMore = isCut || inView.length < all.length || said.some(band => textsOf(band).length > 1)
  const keys = keysThatFit(wanted, Boolean(hasMore), columns, hint)

  // A question stands last, next to its answers.
  const words = (lead.stays ? [...said.slice(1), lead] : said).flatMap(band =>
    textsOf(band).slice(0, 1).map((text): Text => ({ ...text, fit: band !== said.at(-1) ? 'keep' : 'cut' })),
  )
  const isOneRow = cellsOf([...words, ...keys]) <= columns

  return { rows: (isOneRow ? [[...words, ...keys]] : [words, keys]).map(rowOf), inView }
}

/** For the pane behind More, where two buttons may have the same letter. */
export function inFull(bands: Band[]): Row[] {
  const rows = bands
    .toSorted((one, other) => other.rank - one.rank)
    .flatMap(band => [
      ...textsOf(band).map(text => rowOf([{ ...text, fit: 'wrap' }])),
      rowOf(buttonsOf(band).map(button => ({ ...button, key: `${band.slot}-${button.key}`, hotkey: null, is_plain: false }))),
    ])

  return [...rows.filter(({ cells }) => cells.length > 0), rowOf([ownButton('close', 'Close', 'q')])]
}

export function plainText(text: string): Text {
  return { type: 'text', text, colour: null, is_dim: true, is_bold: false, fit: 'wrap' }
}

export function rowOf(cells: Row['cells']): Row {
  return { cells, indent: 0, may_wrap: false }
}

function keysThatFit(buttons: Button[], hasMore: boolean, columns: number, hint: string): Row['cells'] {
  const keys: Row['cells'] = [
    ...(hint ? [{ ...plainText(hint), fit: 'cut' as const }] : []),
    ...buttons,
    ...(hasMore ? [ownButton(MORE, 'More', 'm')] : []),
    ownButton(HIDE, 'Hide', 'h'),
  ]

  if (cellsOf(keys) > columns && buttons.length > 0) {
    return keysThatFit(buttons.slice(0, -1), true, columns, hint)
  }

  // The keyboard must not land on a button that does something for good.
  const isSafe = (cell: Row['cells'][number]) => cell.type === 'button' && !cell.press?.verb

  return keys.map(cell => (cell === keys.find(isSafe) ? { ...cell, has_focus: true } : cell))
}

function ownButton(key: string, label: string, hotkey: string): Button {
  return { type: 'button', key, label, hotkey, press: null, rows_to_read: 0, is_plain: true, has_focus: false }
}

function textsOf(band: Band): Text[] {
  return band.rows.flatMap(row => row.cells).filter(cell => cell.type === 'text')
}

function buttonsOf(band: Band): Button[] {
  return band.rows.flatMap(row => row.cells).filter((cell): cell is Button => cell.type === 'button' && cell.press !== null)
}

function wordsOf(band: Band): string {
  return textsOf(band)[0]?.text ?? ''
}

function nameOf(button: Button): string {
  return button.hotkey ?? button.key
}

/** A line that wraps may lose the length of a long word. */
function linesOf(texts: Text[], columns: number): number {
  const lines = ({ text, fit }: Text) =>
    fit === 'cut' || width(text) <= columns ? 1 : Math.ceil(width(text) / Math.max(1, columns - Math.max(...text.split(' ').map(width)) / 2))

  return texts.reduce((sum, text) => sum + lines(text), 0)
}

function cellsOf(cells: Row['cells']): number {
  const own = (cell: Row['cells'][number]) =>
    cell.type === 'button' ? width(cell.label) + (cell.is_plain ? 'k: ' : '[  ]').length : cell.type === 'text' ? width(cell.text) : 0

  return cells.reduce((sum, cell) => sum + own(cell) + GAP, -GAP)
}

function width(text: string): number {
  return [...text].length + (text.match(WIDE)?.length ?? 0)
}
