// Drawing the rows that Python built.

import type { EngineInterface, On } from 'claude-code'

import { HIDE, MORE, fit, inFull } from './band'
import { PANE, clearBands, showPane, start } from './job'
import type { Band, Press, Row } from './protocol'
import type { State } from './state'
import { drawTable } from './table'
import type { Site } from './table'

const TALLEST_PANE = 40
const TO_THE_BUTTONS = 'ctrl+x tab'

export function draw(on: On, state: State): void {
  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => {
    state.hasDrawn = true
    const { rows, inView } = fit(newestFirst(state), e.props.bodyColumns, e.surface === 'terminal' ? TO_THE_BUTTONS : '')

    if (e.props.hasSurvey || rows.length === 0 || state.isBandPressed) {
      return next(e)
    }

    const kit = $.ui.resolve(e)
    const pressed = async (press: Press | null, key?: string) => {
      if (key === HIDE) {
        await hide($, state, inView)
      } else if (key === MORE) {
        state.pane = undefined
        await aside($, state, () => showPane($, 'Memory', []))
      } else if (press) {
        await aside($, state, () => answer($, state, press))
      }
    }
    const site: Site = { kit, rows: 0, height: 0, pressed, redraw: () => $.ui.invalidate('ui.render') }

    return <kit.Box flexDirection="column">{rows.map(row => drawRow(site, row))}</kit.Box>
  })

  on('ui.render', { component: 'Pane', requestId: 'dream-pass' }, ($, e) => {
    const kit = $.ui.resolve(e)
    const pane = state.pane ?? inFull(newestFirst(state))
    const site: Site = {
      kit,
      rows: Math.min(e.props.scroll.bodyRows, TALLEST_PANE) - (pane.length - 1),
      height: e.props.scroll.bodyRows,
      pressed: press => (press ? answer($, state, press) : $.ui.close({ id: PANE })),
      redraw: focus => redrawPane($, focus),
    }

    return <kit.Box flexDirection="column">{pane.map(row => drawRow(site, row))}</kit.Box>
  })
}

function newestFirst(state: State): Band[] {
  return [...state.bands.values()].reverse()
}

async function hide($: EngineInterface, state: State, bands: Band[]) {
  clearBands($, state, band => bands.includes(band))
  await Promise.all(bands.map(({ on_hide }) => on_hide && answer($, state, on_hide)))
}

/** Awaited by the button, so that the host knows that the user asked for the pane that follows. */
function answer($: EngineInterface, state: State, press: Press) {
  return start($, state, { kind: 'press', press }, ['pane']).heard
}

/** The band steps aside meanwhile: a pane cannot take the keyboard from it, and Undo must not be pressed twice. */
async function aside($: EngineInterface, state: State, work: () => Promise<unknown>) {
  state.isBandPressed = true
  void $.ui.invalidate('ui.render')
  await work().catch(() => {})
  state.isBandPressed = false
  void $.ui.invalidate('ui.render')
}

async function redrawPane($: EngineInterface, focus?: string) {
  await $.ui.invalidate('ui.render')

  if (focus !== undefined) {
    await $.ui.focus({ requestId: PANE, key: focus }).catch(() => {})
  }
}

function drawRow(site: Site, row: Row) {
  const { kit } = site

  return (
    <kit.Box paddingLeft={row.indent} columnGap={2} flexWrap={row.may_wrap ? 'wrap' : 'nowrap'}>
      {row.cells.map(cell => drawCell(site, cell))}
    </kit.Box>
  )
}

function drawCell(site: Site, cell: Row['cells'][number]): JSX.Element {
  const { Box, Button, Code, Input, Text } = site.kit

  switch (cell.type) {
    case 'table':
      return drawTable(site, cell, cell.buttons.map(button => drawCell(site, button)))
    case 'text':
      return (
        <Box flexShrink={cell.fit === 'keep' ? 0 : 1}>
          <Text
            color={cell.colour ?? undefined}
            dimColor={cell.is_dim}
            bold={cell.is_bold}
            wrap={cell.fit === 'cut' ? 'truncate-end' : 'wrap'}
          >
            {cell.text}
          </Text>
        </Box>
      )
    case 'button':
      return (
        <Box flexShrink={0}>
          <Button
            key={cell.key}
            label={cell.label}
            hotkey={(cell.rows_to_read <= site.height && cell.hotkey) || undefined}
            plain={cell.is_plain || undefined}
            autoFocus={cell.has_focus || undefined}
            onPress={async () => site.pressed(cell.press, cell.key)}
          />
        </Box>
      )
    case 'field':
      return (
        <Box flexGrow={1} flexDirection="column">
          <Input
            key={cell.key}
            label={cell.label}
            placeholder={cell.placeholder}
            submitLabel={cell.submit_label}
            autoFocus
            onSubmit={words => site.pressed({ ...cell.press, words })}
          />
        </Box>
      )
    case 'diff':
      return (
        <Box flexGrow={1} flexDirection="column">
          <Code source={cell.source} format="diff" wrap="wrap" />
        </Box>
      )
  }
}
