// Hand Python each file that a memory is anchored to, when Claude first reads or changes it, and each output that
// may hold an error which a memory quotes. Add what comes back to the result.

import type { EngineInterface, On } from 'claude-code'

import { start } from './job'
import type { Anchored, Erred, Opened } from './protocol'
import type { Listener, State } from './state'
import { comparable, shortened } from './text'

// A call goes on without its memory after this long. It is meant for a first look at a very large repository.
const PATIENCE_MS = 10_000

// With no name, any Read or change of the file.
type Occasion = { file: string; name: string }

// For each table, its occasions by their files' own names.
const indexes = new WeakMap<Anchored, Map<string, Occasion[]>>()

export function showMemories(on: On, state: State): void {
  // Literal names, which the host matches itself, so that other tools pay nothing.
  on('tool.run', { tool: ['Read', 'Edit', 'Write', 'NotebookEdit'] }, async ($, e, next) => {
    const ran = await next(e)

    if (ran.deny !== undefined || ran.isError || state.broken) {
      return ran
    }

    await firstTable($, state)
    const path = e.tool === 'NotebookEdit' ? e.notebook_path : e.file_path
    const change = changeIn(e)
    const occasions = occasionsIn(state.anchored, path, change)

    if (occasions.length === 0) {
      return ran
    }

    const opened = { kind: 'opened' as const, path, cwd: await $.session.cwd(), change: shortened(change) }

    return withContext(ran, await askOnce($, state, occasions, { ...opened, agent: e.agentId ?? '' }))
  }).catch(($, e, next) => next(e))

  // Not `tool.run`, which a skill that does not exist never reaches. Only Windows has PowerShell among its types.
  on('tool.call', { tool: ['Bash', 'PowerShell' as 'Bash', 'Skill'] }, async ($, e, next) => {
    const ran = await next(e)

    if (ran.deny !== undefined || state.broken) {
      return ran
    }

    await firstTable($, state)
    const input: Record<string, unknown> = e
    const command = shortened(String(input.command ?? input.skill ?? ''))
    const output = shortened(ran.text ?? '')
    const errors = state.anchored?.errors ?? []
    const flat = errors.length > 0 ? output.toLowerCase().replace(/\s+/g, ' ') : ''
    const occasions = errors.filter(words => flat.includes(words)).map(words => `${words}\n${command}`)

    if (occasions.length === 0) {
      return ran
    }

    const call = { tool: e.tool, path: '', command, has_failed: Boolean(ran.isError), output }

    return withContext(ran, await askOnce($, state, occasions, { kind: 'erred', call, agent: e.agentId ?? '' }))
  }).catch(($, e, next) => next(e))
}

async function firstTable($: EngineInterface, state: State): Promise<void> {
  if (state.anchored === undefined) {
    await patiently($, state.firstAnchored)
    state.firstAnchored = Promise.resolve()
  }
}

function withContext<T extends { context?: readonly string[] }>(ran: T, texts: string[]): T {
  return texts.length > 0 ? { ...ran, context: [...(ran.context ?? []), ...texts] } : ran
}

/** Calls that Claude made together take turns, so that each answer allows for those before it. */
async function askOnce($: EngineInterface, state: State, occasions: string[], event: Required<Opened | Erred>) {
  const listener: Listener = state.listeners.get(event.agent) ?? { asked: new Set(), given: [], hasRoom: true }
  state.listeners.set(event.agent, listener)

  if (occasions.every(each => listener.asked.has(each))) {
    return []
  }

  occasions.forEach(each => listener.asked.add(each))

  const ask = async () => {
    const shown = listener.hasRoom ? await patiently($, start($, state, event, ['shown']).heard) : undefined

    if (shown?.type !== 'shown') {
      return []
    }

    listener.given.push(...shown.texts)
    listener.hasRoom = shown.has_room

    return shown.texts
  }

  return (listener.lastAsk = Promise.resolve(listener.lastAsk).then(ask).catch(() => []))
}

function changeIn(input: Record<string, unknown>): string {
  return [input.old_string, input.new_string, input.content, input.new_source].filter(Boolean).join('\n')
}

/** Each is a file, or a file and a name. */
function occasionsIn(table: Anchored | undefined, path: string, change: string): string[] {
  const whole = comparable(path)
  const listed = (table && indexOf(table).get(ownName(whole))) ?? []
  const rows = listed.filter(({ file }) => mayLeadTo(whole, comparable(table?.top ?? ''), file))
  const changed = new Set(rows.some(({ name }) => name) ? change.split(/\W+/) : [])

  return rows.filter(({ name }) => !name || changed.has(name)).map(({ name }) => whole + name)
}

/** It errs towards yes where a path may lead into the project by another way: a link, a worktree, or `..`. */
function mayLeadTo(path: string, top: string, file: string): boolean {
  const isDirect = path.startsWith(top) && !path.includes('/worktrees/', top.length - 1)

  return /(^|\/)\.\.?\//.test(path) || (isDirect ? path === top + file : `/${path}`.endsWith(`/${file}`))
}

function indexOf(table: Anchored): Map<string, Occasion[]> {
  let index = indexes.get(table)

  if (index === undefined) {
    const opening = table.opening.map(file => ({ file, name: '' }))
    const changing = Object.entries(table.changing).flatMap(([file, names]) => names.map(name => ({ file, name })))
    index = new Map()
    indexes.set(table, index)

    for (const { file, name } of [...opening, ...changing]) {
      const key = ownName(comparable(file))
      index.set(key, [...(index.get(key) ?? []), { file: comparable(file), name }])
    }
  }

  return index
}

function ownName(path: string): string {
  return path.split('/').at(-2) ?? ''
}

function patiently<T>($: EngineInterface, awaited: Promise<T>): Promise<T | undefined> {
  return new Promise(resolve => {
    const timer = $.clock.after(PATIENCE_MS, () => resolve(undefined))
    void awaited.then(resolve).finally(() => timer.cancel())
  })
}
