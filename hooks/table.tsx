// A table that is filtered as the user types. Python built every row; this matches literal words and turns pages.

import type { EngineInterface } from 'claude-code'

import type { Choice, Press, Table } from './protocol'

export type Kit = Pick<ReturnType<EngineInterface['ui']['resolve']>, 'Box' | 'Button' | 'Code' | 'Input' | 'Text'>

export type Site = {
  kit: Kit
  // How many rows the table may take.
  rows: number
  // How many rows the pane shows at once.
  height: number
  pressed: (press: Press | null, key?: string) => unknown
  redraw: (focus?: string) => unknown
}

// The filter, the heading and the buttons.
const OTHER_ROWS = 3
const FEWEST_ROWS = 3

type View = { query: string; first?: number }

// A new table from Python starts afresh.
const views = new WeakMap<Table, View>()

export function drawTable({ kit, rows, pressed, redraw }: Site, table: Table, buttons: JSX.Element[]) {
  const { Box, Button, Input, Text } = kit
  const view = views.get(table) ?? { query: table.query }
  views.set(table, view)

  const matching = filtered(table, view.query)
  const size = Math.max(FEWEST_ROWS, rows - OTHER_ROWS)
  const focused = Math.max(0, matching.findIndex(({ file }) => file === table.key))
  const first = view.first ?? focused - (focused % size)
  const shown = matching.slice(first, first + size)

  const open = (choice: Choice) => pressed({ ...table.opens, file: choice.file, query: view.query })
  const search = () => pressed({ ...table.searches, query: view.query })
  const type = (query: string) => {
    Object.assign(view, { query, first: 0 })
    redraw()
  }
  const submit = (query: string) => {
    view.query = query
    const [best] = filtered(table, query)

    return best ? open(best) : search()
  }
  const turnTo = (place: number) => {
    view.first = Math.max(0, place)

    return redraw(matching[view.first]?.file)
  }
  const place = `${number(first + 1)}–${number(first + shown.length)} of ${number(matching.length)}`

  return (
    <Box flexDirection="column" flexGrow={1}>
      <Input
        key={table.filter_key}
        label="Filter"
        placeholder="type to filter; Tab moves down"
        value={table.query}
        submitLabel={matching.length > 0 ? 'open the first' : 'search the text'}
        autoFocus={table.key === table.filter_key || undefined}
        onInput={type}
        onSubmit={submit}
      />
      <Text dimColor wrap="truncate-end">
        {shown.length > 0 ? `${table.heading}  ${place}` : 'No name or description matches.'}
      </Text>
      {shown.map(choice => (
        <Box columnGap={1}>
          <Box flexShrink={0}>
            <Button key={choice.file} label={choice.label} plain onPress={async () => open(choice)} />
          </Box>
          <Box flexShrink={0}>
            <Text dimColor>{choice.facts}</Text>
          </Box>
          <Box paddingLeft={1}>
            <Text color="warning" wrap="truncate-end">
              {choice.marks}
            </Text>
          </Box>
        </Box>
      ))}
      <Box columnGap={2}>
        {first + size < matching.length && <Button key="next" label="Next" hotkey="n" plain onPress={async () => turnTo(first + size)} />}
        {first > 0 && <Button key="previous" label="Previous" hotkey="p" plain onPress={async () => turnTo(first - size)} />}
        <Button key="to-filter" label="Filter" hotkey="/" plain onPress={async () => redraw(table.filter_key)} />
        {view.query.trim() !== '' && <Button key="search" label="Search text" hotkey="s" plain onPress={async () => search()} />}
        {buttons}
      </Box>
    </Box>
  )
}

function filtered(table: Table, query: string): Choice[] {
  const wanted = query.normalize().toLowerCase().split(/\s+/)

  return table.choices.filter(({ words }) => wanted.every(word => words.includes(word)))
}

function number(value: number): string {
  return value.toLocaleString('en')
}
