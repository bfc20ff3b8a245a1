// Making a text short enough to send, and a path fit to compare.

// One send to Python takes at most 4 MiB.
const CHARACTERS_SENT = 40_000
const PASTE = /(<pasted_content( id="[^"]*")>).*?(<\/pasted_content\2>)/gs
const HALF_AN_EMOJI = /\p{Surrogate}/gu

/** Python reads no paste, so those go first. Then the middle goes, since a message makes its point first or last. */
export function shortened(text: string): string {
  const rest = text.length > CHARACTERS_SENT ? text.replace(PASTE, '$1$3') : text

  return ends(rest, CHARACTERS_SENT)
}

export function ends(text: string, characters: number): string {
  const half = characters / 2
  const kept = text.length > characters ? `${text.slice(0, half)} […] ${text.slice(-half)}` : text

  return kept.replace(HALF_AN_EMOJI, '')
}

/** With a slash at its end, and the same however a file system lets it be spelt. */
export function comparable(path: string): string {
  return `${path}/`.replace(/[\\/]+/g, '/').normalize().toLowerCase()
}
