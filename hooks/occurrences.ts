// Counting literal texts in what Claude, or a subagent, has before it. The conversation is too large to send to Python.

import type { EngineInterface } from 'claude-code'

import type { Occurrences } from './protocol'
import type { State } from './state'

export async function occurrences($: EngineInterface, state: State, { agent, texts }: Occurrences): Promise<number[]> {
  const messages = await $.session.messages({ as: 'api', agentId: agent || undefined }).catch(() => [])
  const conversation = stringsIn(messages).join('\n')
  // What we added to a result enters the conversation only when all the calls made with it have ended.
  const onItsWay = (state.listeners.get(agent)?.given ?? []).filter(text => !conversation.includes(text))
  const all = [conversation, ...onItsWay].join('\n')

  return texts.map(text => all.split(text).length - 1)
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') {
    return [value]
  }

  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : []
}
