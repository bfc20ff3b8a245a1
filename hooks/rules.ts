// Hand Python each tool call that holds the literal words of a rule. Every other call passes without a process.

import type { EngineInterface, On } from 'claude-code'

import { start } from './job'
import { sift } from './sieve'
import type { Input } from './sieve'
import type { State } from './state'

// One send to Python takes at most 4 MiB.
const CHARACTERS_SENT = 300_000
// If the list of tools is damaged, these stand in for it until Python has written it again.
const USUAL_TOOLS = ['Bash', 'Edit', 'Write', 'Read']

/**
 * Call it during session.start, the last moment at which the host takes a hook.
 * Any hook costs each call of its tools a trip to this module, so only tools that have a rule get one.
 */
export async function watchCalls($: EngineInterface, on: On, state: State): Promise<void> {
  state.hookedTools = await toolsWithRules($)

  if (state.hookedTools.length === 0) {
    return
  }

  // For a subagent whose conversation the host does not show us.
  const toldBlindly = new Map<string | undefined, string>()

  on('tool.check', { tool: state.hookedTools }, async ($, e, next) => {
    if (state.watch === undefined) {
      await state.greeted
    }

    const input = e.input as Input
    // Without an id it is only a question about a call, such as our own about writing in the memory folder.
    const passed = e.tool_use_id && !state.broken ? sift(state.watch?.sieves ?? [], e.tool, input) : []
    const verdict = await next(e)

    if (passed.length === 0 || verdict.decision === 'deny' || !e.tool_use_id || !state.watch) {
      return verdict
    }

    const errors = (await errorsRead($, e.agentId, e.tool_use_id)) ?? toldBlindly.get(e.agentId) ?? ''
    const { mark } = state.watch
    const heard = passed.filter(({ id, is_reminder }) => is_reminder && errors.includes(mark + id)).map(({ id }) => id)

    if (heard.length === passed.length) {
      return verdict
    }

    const call = { id: e.tool_use_id, tool: e.tool, input: shortened(input), is_subagent: e.agentId !== undefined }
    const ruling = await start($, state, { kind: 'check', ...call, cwd: await $.session.cwd(), heard }, ['ruling']).heard

    if (ruling?.type !== 'ruling') {
      return verdict
    }

    toldBlindly.set(e.agentId, (toldBlindly.get(e.agentId) ?? '') + ruling.reason)

    return { decision: ruling.decision, reason: ruling.reason }
  }).catch(($, e, next) => next(e))
}

/**
 * The failed results that Claude had read when it made this call.
 * So a reminder counts for as long as Claude has it: through a resume, and not after compaction or in another agent.
 */
async function errorsRead($: EngineInterface, agentId: string | undefined, callId: string): Promise<string | undefined> {
  const messages = await $.session.messages({ as: 'api', agentId })

  if (!Array.isArray(messages)) {
    return undefined
  }

  const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []))
  const own = blocks.findIndex(block => block.type === 'tool_use' && block.id === callId)
  const earlier = own < 0 ? blocks : blocks.slice(0, own)

  return JSON.stringify(earlier.filter(block => block.type === 'tool_result' && block.is_error))
}

function shortened(input: Input): Input {
  return JSON.parse(JSON.stringify(input, (_, value) => (typeof value === 'string' ? value.slice(0, CHARACTERS_SENT) : value)))
}

/** Python keeps this list. The start of a conversation does not wait for Python, so the relay reads it itself. */
async function toolsWithRules($: EngineInterface): Promise<string[]> {
  const files = (await stateDirectories($)).map(directory => `${directory}/dream-pass/rule-tools.json`)
  const texts = await Promise.all(files.map(file => $.fs.read(file).catch(() => undefined)))

  try {
    const lists = texts.flatMap(text => (text === undefined ? [] : [...JSON.parse(text).tools]))

    return [...new Set(lists.map(String))]
  } catch {
    return USUAL_TOOLS
  }
}

/** Where platformdirs keeps state on Linux, macOS and Windows. */
async function stateDirectories($: EngineInterface): Promise<string[]> {
  const [xdg, home, local] = await Promise.all([$.env.get('XDG_STATE_HOME'), $.env.get('HOME'), $.env.get('LOCALAPPDATA')])
  const inHome = home ? [`${home}/.local/state`, `${home}/Library/Application Support`] : []

  return [xdg, local, ...inHome].flatMap(directory => (directory ? [directory] : []))
}
