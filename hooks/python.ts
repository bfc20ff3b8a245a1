// Starting run.py, and exchanging JSON lines with it.

import type { EngineInterface } from 'claude-code'

import type { Message } from './protocol'

export type Peer = { send: (value: unknown) => Promise<void>; cancel: () => Promise<void> }

// -S keeps an activated project's packages out of the first start, which needs none.
const FIRST_START = ['-I', '-S']
const LAUNCHERS = [
  ['python3'],
  ['python'],
  ['py', '-3'],
  ['uv', 'run', '--no-project', '--python', '>=3.11', 'python'],
]

/** Runs one job to its end. False if no Python answered: a stub, such as the Windows Store's, exits without a word. */
export async function converse(
  $: EngineInterface,
  known: string | undefined,
  job: unknown,
  hear: (message: Message, peer: Peer) => void,
): Promise<boolean> {
  const script = `${$.plugin.root}/hooks/run.py`
  const ready = [known, await $.env.get('DREAM_PASS_PYTHON')].flatMap(python => (python ? [python] : []))
  const commands = [
    ...ready.map(python => [python, '-I', script, '--ready', 'relay']),
    ...LAUNCHERS.map(launcher => [...launcher, ...FIRST_START, script, 'relay']),
  ]
  const env = await $.process.hookEnv()

  for (const argv of commands) {
    // Not in the project's directory, where a version file or a stray python.exe could choose the program.
    const child = await $.process.open({ argv, cwd: $.plugin.root, env }).catch(() => undefined)

    if (child && (await listen($, child.token, job, hear))) {
      return true
    }
  }

  return false
}

async function listen(
  $: EngineInterface,
  token: Awaited<ReturnType<EngineInterface['process']['open']>>['token'],
  job: unknown,
  hear: (message: Message, peer: Peer) => void,
): Promise<boolean> {
  // Either fails only when the child has gone, which the reading below finds out.
  const peer: Peer = {
    send: value => $.process.send({ token, text: `${JSON.stringify(value)}\n` }).catch(() => {}),
    cancel: () => $.process.end({ token }).catch(() => {}),
  }
  let isAlive = false
  let partial = ''

  void peer.send(job)

  try {
    for (;;) {
      const piece = await $.process.read({ token })

      if ('exit' in piece) {
        return isAlive
      }

      if (piece.stream === 'stdout' && 'text' in piece) {
        const lines = (partial + piece.text).split('\n')
        partial = lines.pop() ?? ''

        for (const line of lines.filter(each => each.startsWith('{'))) {
          isAlive = true
          hear(JSON.parse(line) as Message, peer)
        }
      }
    }
  } catch {
    return isAlive
  } finally {
    await $.process.close({ token }).catch(() => {})
  }
}
