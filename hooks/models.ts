// Asking one of the host's models, for Python.

import type { EngineInterface, ModelCompleteRequest } from 'claude-code'

import type { Ask, AskPart } from './protocol'

export async function answer($: EngineInterface, ask: Ask, isSameThread: boolean, ended: AbortSignal) {
  const call = new AbortController()
  const { signal } = call
  const timer = $.clock.after(ask.timeout_ms, () => call.abort())
  ended.addEventListener('abort', () => call.abort())

  try {
    if (ask.model !== 'fork') {
      return await stream($, ask, signal)
    }

    return isSameThread
      ? await $.model.fork({ prompt: ask.parts.map(part => part.text).join('') }, { signal })
      : { isAnswered: false, reason: 'nothing-to-fork' }
  } catch (error) {
    return { isAnswered: false, reason: '', error: String(error) }
  } finally {
    timer.cancel()
  }
}

/** A reply that is not streamed is silent until its end, so a slow one is dropped on the way and sent again. */
async function stream($: EngineInterface, ask: Ask, signal: AbortSignal) {
  const request = { model: ask.model, prompt: promptOf(ask.parts), maxTokens: ask.max_tokens, timeoutMs: ask.timeout_ms }
  const reply = $.model.stream(request, { signal })
  let text = ''

  for await (const piece of reply) {
    text += piece.text
  }

  // A failure has no text of its own. What came before it tells Python that the request was paid for.
  return { text, ...(await reply.result) }
}

function promptOf(parts: AskPart[]): ModelCompleteRequest['prompt'] {
  if (parts.every(part => part.role === 'user')) {
    return parts.map(({ text, is_cached }) => (is_cached ? { text, cache: true as const } : { text }))
  }

  return parts.map(({ role, text, is_cached }) => ({
    role,
    content: [{ type: 'text', text, ...(is_cached && { cache_control: { type: 'ephemeral' } }) }],
  }))
}
