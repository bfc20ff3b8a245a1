// Run by `claude plugin test`, which has no real processes: these hooks stand for Python.

import type { On } from 'claude-code'
import { expect, test } from 'claude-code/testing'

const text = (words: string) => ({ type: 'text', text: words, colour: null, is_dim: false, is_bold: false, fit: 'wrap' })
const button = (key: string, press: object | null) => ({ type: 'button', key, label: key, press, hotkey: null, is_plain: false, has_focus: false })
const row = (...cells: object[]) => ({ cells, indent: 0, may_wrap: false })
const band = (...cells: object[]) => ({ type: 'band', slot: 'dream', rows: [row(...cells)], rank: 2, stays: false, on_hide: null, if_abandoned: null })

const OPEN = { page: 'run', id: '1' }
const UNDO = { verb: 'undo', id: '1' }
const DONE = band(text('Dream: 1 removed'), button('open', OPEN), button('undo', UNDO))
const RESULT = { type: 'result', text: '', exit_code: 0 }
const BAND = {
  plugin: 'dream-pass',
  component: 'AbovePrompt',
  surface: 'terminal',
  props: { hasSurvey: false, bodyColumns: 80 },
}
const PANE = {
  plugin: 'dream-pass',
  component: 'Pane',
  requestId: 'dream-pass',
  surface: 'terminal',
  props: { title: '', isFocused: true, bodyColumns: 80, placement: 'dock', scroll: { offset: 0, bodyRows: 20 }, view: {} },
}

type Event = { kind: string; press?: object }

/** Answers each job's event with `script`, a few characters at a time, and notes what the relay did. */
function python(on: On, script: (event: Event) => object[]) {
  const seen = { events: [] as Event[], panes: [] as string[] }
  const jobs = new Map<string, { pieces: Promise<string[]>; give: (pieces: string[]) => void }>()
  const job = (token: string) => {
    let give: (pieces: string[]) => void = () => {}
    const pieces = new Promise<string[]>(resolve => (give = resolve))

    return jobs.get(token) ?? jobs.set(token, { pieces, give }).get(token)!
  }
  const answer = on as unknown as (name: string, hook: ($: unknown, e: any) => unknown) => void
  const values = {
    'env.get': undefined,
    'session.id': 'session',
    'session.version': { version: '2.1.358' },
    'session.info': { transcriptPath: '/t.jsonl' },
    'session.usage': { rateLimits: [] },
    'session.surfaces': ['terminal'],
    'session.model': 'a-model',
    'settings.read': {},
    'process.hookEnv': {},
    'process.open': {},
    'process.close': undefined,
    'command.register': { command: 'dream' },
  }

  Object.entries(values).forEach(([name, value]) => answer(name, () => ({ value })))
  answer('session.start', (_, e) => ({ cwd: e.cwd }))
  answer('ui.open', () => (seen.panes.push('open'), { value: { isPlaced: true } }))
  answer('ui.close', () => (seen.panes.push('close'), { value: undefined }))
  answer('process.send', (_, e) => {
    const { event } = JSON.parse(e.text)
    const lines = [{ type: 'alive', python: null }, ...script(event)].map(message => `${JSON.stringify(message)}\n`)
    seen.events.push(event)
    job(e.token).give(lines.join('').match(/[^]{1,50}/g) ?? [])

    return { value: undefined }
  })
  answer('process.read', async (_, e) => {
    const piece = (await job(e.token).pieces).shift()

    return { value: piece ? { stream: 'stdout', text: piece } : { exit: { code: 0, signal: null } } }
  })
  on('ui.render', ($, e) => {
    const { Text } = $.ui.resolve(e)

    return <Text>engine</Text>
  })

  return seen
}

async function afterADream($: any) {
  await $.session.start({ cwd: '/', surface: 'terminal', isInteractive: true })
  await $.command.run({ command: 'dream', args: '' })

  return $.ui.mount(BAND)
}

test('Undo hands its request to Python, and the band shows the answer', async ($, on) => {
  const seen = python(on, event => ({ command: [DONE, RESULT], press: [band(text('Undo: 1 restored'))] })[event.kind] ?? [])
  const ui = await afterADream($)

  await ui.press({ key: 'undo' })

  expect(seen.events.at(-1)).toEqual({ kind: 'press', press: UNDO })
  expect((await ui.find({ type: 'Text', text: /Undo:/ }))?.text).toBe('Undo: 1 restored')
  expect(seen.panes).toEqual([])
})

test('Hide clears the band without starting Python', async ($, on) => {
  const seen = python(on, event => (event.kind === 'command' ? [DONE, RESULT] : []))
  const ui = await afterADream($)

  await ui.press({ key: 'band-hide' })

  expect((await ui.find({ type: 'Text' }))?.text).toBe('engine')
  expect(seen.events.map(event => event.kind)).toEqual(['hello', 'command'])
})

test('a question that does not fit is answered only behind More, where all of it shows', async ($, on) => {
  const long = `Stop Claude when it runs ${'`an-installer` or '.repeat(5)}\`npm\`?`
  const question = { ...band(text(long), button('yes', { verb: 'remind' })), slot: 'rule', rank: 4, stays: true }
  python(on, event => (event.kind === 'command' ? [question, RESULT] : []))
  const ui = await afterADream($)
  expect(await ui.find({ type: 'Button', key: 'yes' })).toBeUndefined()

  await ui.press({ key: 'band-more' })

  const pane = await $.ui.mount(PANE as never)
  expect((await pane.find({ type: 'Text' }))?.text).toBe(long)
  expect(await pane.find({ type: 'Button', key: 'rule-yes' })).toBeDefined()
})

test('Open opens the pane that Python built, with its diff, and Close closes it', async ($, on) => {
  const rows = [row(text('b.md')), row({ type: 'diff', source: '@@ -1 +0,0 @@\n-Beta.' }), row(button('close', null))]
  const seen = python(on, event => ({ command: [DONE, RESULT], press: [{ type: 'pane', title: 'Dream Pass', rows }] })[event.kind] ?? [])
  await (await afterADream($)).press({ key: 'open' })

  const pane = await $.ui.mount(PANE as never)
  expect((await pane.find({ type: 'Text' }))?.text).toBe('b.md')
  expect(await pane.find({ type: 'Code' })).toBeDefined()
  await pane.press({ key: 'close' })

  expect(seen.events.at(-1)).toEqual({ kind: 'press', press: OPEN })
  expect(seen.panes).toEqual(['open', 'close'])
})

test('a job that ends while its band says "dreaming" leaves the words that Python gave for that', async ($, on) => {
  const working = { ...band(text('Dream: dreaming')), if_abandoned: [row(text('Dream: stopped'))] }
  python(on, event => (event.kind === 'command' ? [working] : []))

  const ui = await afterADream($)

  expect((await ui.find({ type: 'Text' }))?.text).toBe('Dream: stopped')
})
