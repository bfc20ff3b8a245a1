// Which rules' literal words a tool call holds. Python builds the sieves, and decides about what passes them.

import type { Clue, Sieve } from './protocol'

export type Input = Record<string, unknown>

// As in memory_core/rules/matching.py: all of ASCII but letters and digits.
const BETWEEN_WORDS = /[^0-9a-z\u0080-\uffff]+/

/** `directory` is where the call runs, which a relative path leaves unsaid. */
export function sift(sieves: Sieve[], tool: string, input: Input, directory = ''): Sieve[] {
  const whole = searchable(() => JSON.stringify(input))
  const command = searchable(() => `${directory} ${withAndWithoutQuotes(String(input.command))}`)
  const path = searchable(() => String(input.file_path ?? input.notebook_path))
  const subjects = { shell: [command, command], file: [path, whole], other: [whole, whole] } as const

  return sieves.filter(({ tools, kind, matches, having }) => {
    const [subject, rest] = subjects[kind]

    return isAmong(tool, tools) && matches.some(subject) && (having.length === 0 || having.some(rest))
  })
}

/** Asking the host where a call runs takes time, and few commands need it. */
export function needsDirectory(sieves: Sieve[], tool: string, input: Input): boolean {
  const command = searchable(() => withAndWithoutQuotes(String(input.command)))

  return sieves.some(({ tools, with_directory }) => with_directory.length > 0 && isAmong(tool, tools) && with_directory.some(command))
}

function isAmong(tool: string, tools: string[]): boolean {
  return tools.some(each => each === tool || (each.endsWith('*') && tool.toLowerCase().startsWith(each.slice(0, -1))))
}

/** Whether a text has a clue. The text is made, and split, only when the first clue needs that. */
function searchable(make: () => string): (clue: Clue) => boolean {
  let text: string | undefined
  let words: Set<string> | undefined
  const lowered = () => (text ??= make().toLowerCase())
  const hasWord = (word: string) => (words ??= new Set(lowered().split(BETWEEN_WORDS))).has(word)

  return clue => clue.words.every(hasWord) && clue.parts.every(part => lowered().includes(part))
}

/** A shell reads n"p"m as npm. */
function withAndWithoutQuotes(command: string): string {
  return `${command} ${command.replace(/\\\r?\n|["'\\]/g, '')}`
}
