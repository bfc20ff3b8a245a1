// Hand Python each file that a memory is anchored to, when Claude first reads or changes it, and add what comes back.

import type { EngineInterface, On } from 'claude-code'

import { start } from './job'
import type { Anchored, Opened } from './protocol'
import type { Listener, State } from './state'
import { comparable } from './text'

// A call goes on without its memory after this long. It is meant for a first look at a very large repository.
const PATIENCE_MS = 10_000

// For each table, its files by their own names.
const indexes = new WeakMap<Anchored, Map<string, string[]>>()

export function showMemories(on: On, state: State): void {
  // Literal names, which the host matches itself, so that other tools pay nothing.
  on('tool.run', { tool: ['Read', 'Edit', 'Write', 'NotebookEdit'] }, async ($, e, next) => {
    const ran = await next(e)

    if (ran.deny !== undefined || ran.isError || state.broken) {
      return ran
    }

    if (state.anchored === undefined) {
      await patiently($, state.firstAnchored)
      state.firstAnchored = Promise.resolve()
    }

    const path = e.tool === 'NotebookEdit' ? e.notebook_path : e.file_path
    const texts = isInTable(state.anchored, path) ? await askOnce($, state, { path, agent: e.agentId ?? '' }) : []

    return texts.length > 0 ? { ...ran, context: [...(ran.context ?? []), ...texts] } : ran
  }).catch(($, e, next) => next(e))
}

/** Calls that Claude made together take turns, so that each answer allows for those before it. */
async function askOnce($: EngineInterface, state: State, about: Required<Pick<Opened, 'path' | 'agent'>>) {
  const listener: Listener = state.listeners.get(about.agent) ?? { asked: new Set(), given: [], hasRoom: true }
  state.listeners.set(about.agent, listener)

  if (listener.asked.has(comparable(about.path))) {
    return []
  }

  listener.asked.add(comparable(about.path))

  const ask = async () => {
    const event = { kind: 'opened' as const, cwd: await $.session.cwd(), ...about }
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

/** It errs towards yes where a path may lead into the project by another way: a link, a worktree, or `..`. */
function isInTable(table: Anchored | undefined, path: string): boolean {
  if (table === undefined) {
    return false
  }

  const whole = comparable(path)
  const top = comparable(table.top)
  const isDirect = whole.startsWith(top) && !whole.includes('/worktrees/', top.length - 1)
  const fits = (file: string) => (isDirect ? whole === top + file : `/${whole}`.endsWith(`/${file}`))

  return (indexOf(table).get(ownName(whole)) ?? []).some(file => fits(file) || /(^|\/)\.\.?\//.test(whole))
}

function indexOf(table: Anchored): Map<string, string[]> {
  let index = indexes.get(table)

  if (index === undefined) {
    index = new Map()
    indexes.set(table, index)

    for (const file of table.files.map(comparable)) {
      index.set(ownName(file), [...(index.get(ownName(file)) ?? []), file])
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
