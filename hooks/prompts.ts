// What goes to Claude with a prompt.

import type { EngineInterface, On } from 'claude-code'

import { catchUp } from './calls'
import { lookForNewRules } from './rules'
import type { State } from './state'

type News = { items: { id: string; session: string; text: string }[] }

export function followPrompts(on: On, state: State): void {
  on('prompt.submit', async ($, e, next) => {
    lookForNewRules($, state)
    const before = { isTold: state.isTold, lastNews: state.lastNews }
    const context = [...(await aboutSaving($, state)), ...(await aboutChanges($, state))]
    const entered = await next(context.length > 0 ? { ...e, context: [...(e.context ?? []), ...context] } : e)

    if (entered.drop !== undefined) {
      // Another hook blocked it. It goes no further through us, and Claude has heard nothing.
      Object.assign(state, before)
    }

    return entered
  }).catch(($, e, next) => next(e))

  on('prompt.compose', async ($, e, next) => {
    const composed = await next(e)
    // Under -p the host composes before the first prompt is submitted.
    const text = state.isTold !== false && state.orders?.section

    return text ? { sections: [...composed.sections, { id: 'dream-pass:saving', text, scope: 'session' }] } : composed
  })
}

/** The system prompt's section is fixed once sent, so any later change is told with a prompt. */
async function aboutSaving($: EngineInterface, state: State): Promise<string[]> {
  const { orders, isTold: wasTold } = state
  state.isTold = Boolean(orders?.section)
  const isNew = wasTold === undefined && (await $.session.turns()) === 0
  const told = [state.isTold && orders?.reminder]

  if (wasTold === undefined && !isNew) {
    await catchUp($, state)
  }

  if (wasTold !== state.isTold && !isNew) {
    told.unshift(orders?.section ?? orders?.release)
  }

  return told.filter(text => typeof text === 'string')
}

/** What other conversations have changed since this one last heard. Python wrote each item. */
async function aboutChanges($: EngineInterface, state: State): Promise<string[]> {
  const { lastNews, orders } = state
  const items = await news($, state)
  state.lastNews = items.at(-1)?.id ?? lastNews
  const unheard = items.filter(({ id }) => lastNews !== undefined && id > lastNews)
  const session = unheard.length > 0 ? await $.session.id() : ''
  const texts = unheard.filter(item => item.session !== session).map(item => item.text)

  return texts.length > 0 ? [[orders?.news_heading, ...texts].join('\n')] : []
}

/** Claude has just read the index, so nothing up to now is news. */
export async function skipOldNews($: EngineInterface, state: State): Promise<void> {
  state.lastNews = (await news($, state)).at(-1)?.id ?? ''
}

async function news($: EngineInterface, state: State): Promise<News['items']> {
  try {
    return state.orders?.news_file ? (JSON.parse(await $.fs.read(state.orders.news_file)) as News).items : []
  } catch {
    return [] // There is no file until the first run.
  }
}
