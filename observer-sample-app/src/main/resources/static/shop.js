'use strict';

const byId = id => document.getElementById(id);
const FEED_LENGTH = 200;
let source = null;
let lastEventId = '';
let wanted = true;
let heard = 0;
let jammed = false;
let orders = [];
let pointing = false;

// Strings become text nodes, so a row's text is never read as markup.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const tag = text => element('span', {className: `tag ${text}`}, text);

// Returns whether it succeeded. If not, it says why in `error`, an element beside the control.
async function call(error, method, path, body, headers) {
  error.textContent = '';
  const request = {method, headers: {'Content-Type': 'application/json', ...headers}, body: JSON.stringify(body)};
  const response = await fetch(path, request).catch(() => null);
  if (!response?.ok) {
    const problem = await response?.json().catch(() => null);
    error.dataset.cause = !response ? 'network' : response.status >= 500 ? 'server' : 'request';
    error.textContent = problem?.detail ?? (response ? 'The shop failed. Its log has the cause.' : 'The shop cannot be reached.');
  }
  return response?.ok ?? false;
}

function clearErrors(selector) {
  document.querySelectorAll(`.error${selector}`).forEach(error => error.textContent = '');
}

// Ignores a press while the last one is under way. Unlike a disabled button, this one keeps the keyboard's focus.
function oneAtATime(action) {
  let busy = false;
  return async event => {
    event.preventDefault();
    if (!busy && event.currentTarget.ariaDisabled !== 'true') {
      busy = true;
      await action().finally(() => busy = false);
    }
  };
}

// What is typed stays until it has been saved or given up, whatever is pushed meanwhile.
function noteField(id, row) {
  const [input, error, warning] = ['input', '.of-note', '.unsaved'].map(selector => row.querySelector(selector));
  const field = {unsaved: false};
  let sending = null;
  function warn(failed) {
    input.ariaInvalid = String(failed);
    warning.textContent = failed ? 'Not saved. Press Enter to try again, or Escape to give it up.' : '';
  }
  async function save() {
    const note = input.value;
    if (field.unsaved && note !== sending) {
      sending = note;
      const saved = await call(error, 'PUT', `orders/${id}/note`, {note});
      sending = null;
      field.unsaved = !saved || input.value !== note;
      warn(!saved);
    }
  }
  function giveUp() {
    field.unsaved = false;
    error.textContent = '';
    warn(false);
    input.value = input.defaultValue;
  }
  input.ariaLabel = `Note of order ${id}`;
  input.oninput = () => field.unsaved = true;
  input.onblur = save;
  input.onkeydown = event => ({Enter: save, Escape: giveUp})[event.key]?.();
  field.show = note => {
    input.defaultValue = note;
    if (!field.unsaved && input.value !== note) {
      input.value = note;
    }
  };
  return field;
}

// A row is made once and then updated in place, so that it keeps the focus and what is being typed.
function orderRow(id) {
  const row = byId('order').content.firstElementChild.cloneNode(true);
  const part = name => row.querySelector(`.${name}`);
  const write = (name, text) => Object.assign(part(name), {textContent: text, title: text});
  let paymentKey;
  Object.assign(row, {id: `order-${id}`, number: id, note: noteField(id, row)});
  write('number', id);
  part('pay').ariaLabel = `Pay order ${id}`;
  part('ship').ariaLabel = `Ship order ${id}`;
  part('pay').onclick = oneAtATime(() => call(part('of-step'), 'POST', 'payments', {order: id}, {'Idempotency-Key': paymentKey}));
  part('ship').onclick = oneAtATime(() => call(part('of-step'), 'PUT', `orders/${id}/status/SHIPPED`));
  row.showStatus = status => {
    if (part('status').textContent !== status) {
      // Pressing Pay again repeats this key, and the inbox takes it once.
      paymentKey = crypto.randomUUID();
      part('status').replaceChildren(tag(status));
      part('pay').ariaDisabled = String(status !== 'NEW');
      part('ship').ariaDisabled = String(status !== 'PAID');
      part('of-step').textContent = '';
    }
  };
  row.show = order => {
    write('customer', order.customer);
    write('item', `${order.quantity} × ${order.product}`);
    row.note.show(order.note ?? '');
    row.showStatus(order.status);
  };
  return row;
}

function showOrders() {
  for (const order of orders.toReversed()) {
    (byId(`order-${order.id}`) ?? byId('orders').appendChild(orderRow(order.id))).show(order);
  }
  arrangeOrders();
}

// No row moves under the pointer: new ones go at the end, and one that the query no longer has stays until the pointer leaves.
function arrangeOrders() {
  const body = byId('orders');
  const total = orders[0]?.total ?? 0;
  for (const row of [...body.children]) {
    if (row.classList.toggle('unlisted', !orders.some(order => order.id === row.number))) {
      row.showStatus(total > orders.length && row.number < orders.at(-1).id ? 'OLDER' : 'DELETED');
      if (!pointing && !row.note.unsaved && !row.contains(document.activeElement)) {
        row.remove();
      }
    }
  }
  if (!pointing) {
    [...body.children].sort((a, b) => a.number - b.number)
      .forEach((row, index) => body.children[index] === row || body.insertBefore(row, body.children[index]));
  }
  byId('count').textContent = total > orders.length ? `: the newest ${orders.length} of ${total}` : '';
}

async function showPrinter() {
  const printer = await fetch('printer').then(response => response.ok ? response.json() : null).catch(() => null);
  const shown = printer ? [tag(printer.state), printer.lastPrinted ? `last printed: order ${printer.lastPrinted}` : ''] : [tag('UNKNOWN'), ''];
  if (byId('receipts').textContent !== shown[0].textContent + shown[1]) {
    byId('receipts').replaceChildren(...shown);
  }
  if (printer) {
    jammed = printer.jammed;
    byId('printer').firstChild.data = jammed ? 'Repair the printer' : 'Jam the printer';
    clearErrors('[data-cause=network]');
  }
}

function values({before, after, changed}) {
  const columns = Object.keys({...before, ...after}).filter(name => !name.endsWith('_at'));
  return columns.filter((name, index) => index === 0 || changed.includes(name)).map(name => {
    const sides = [[before, 'del'], [after, 'ins']].filter(([row]) => name in row).map(([row, mark]) => element(mark, {}, String(row[name])));
    const shown = !changed.includes(name) ? [after[name]] : sides.length === 2 ? [sides[0], ' → ', sides[1]] : sides;
    return element('span', {}, `${name}: `, ...shown);
  });
}

function showChange(change) {
  const feed = byId('feed');
  const detail = change.changed
    ? [element('small', {}, change.text), element('div', {}, ...values(change))]
    : [element('div', {}, change.text)];
  feed.prepend(element('li', {}, tag(change.kind), element('b', {}, change.table), ...detail));
  feed.children[FEED_LENGTH]?.remove();
  byId('heard').textContent = ++heard > FEED_LENGTH ? `: the newest ${FEED_LENGTH} of ${heard}` : '';
}

function showState(state) {
  Object.assign(byId('state'), {textContent: state, className: state});
  byId('line').textContent = wanted ? 'Disconnect' : 'Reconnect';
}

// The browser sends Last-Event-ID when it reconnects by itself. A new EventSource has to be told.
function connect() {
  source = new EventSource(`events?after=${encodeURIComponent(lastEventId)}`);
  source.onopen = () => lastEventId && showState('live');
  source.onerror = () => showState('reconnecting');
  source.addEventListener('orders', event => {
    orders = JSON.parse(event.data);
    showOrders();
  });
  source.addEventListener('start', event => {
    if (lastEventId) {
      showChange({kind: 'MISSED', table: '', text: 'The log no longer has what happened while this tab was away.'});
    }
    lastEventId = event.lastEventId;
    showState('live');
  });
  source.addEventListener('change', event => {
    lastEventId = event.lastEventId;
    showChange(JSON.parse(event.data));
    clearErrors('[data-cause=server]');
  });
  showState('connecting');
}

// A browser opens only six connections to a host, so a hidden tab gives up its own, and catches up when it is shown.
function keepLine() {
  if (wanted && !document.hidden) {
    // After an answer that is an error, a browser does not reconnect by itself.
    if (!source || source.readyState === EventSource.CLOSED) {
      connect();
    }
  } else if (source) {
    source.close();
    source = null;
    showState('disconnected');
  }
}

// A request may be over before the second click of a double click.
document.addEventListener('click', event => {
  if (event.detail > 1 && event.target.closest('main button')) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
document.addEventListener('visibilitychange', keepLine);
byId('line').onclick = () => {
  wanted = !wanted;
  keepLine();
};
byId('list').onmouseenter = () => pointing = true;
byId('list').onmouseleave = () => {
  pointing = false;
  arrangeOrders();
};
document.addEventListener('focusin', arrangeOrders);

function trial(id, path) {
  const error = byId(id).parentElement.querySelector('.error');
  byId(id).onclick = oneAtATime(() => call(error, 'POST', path()).then(showPrinter));
}
trial('savepoint', () => 'demonstrations/savepoint');
trial('migration', () => 'demonstrations/migration');
trial('printer', () => jammed ? 'printer/repair' : 'printer/jam');

const form = byId('place');
form.oninput = () => form.querySelector('.error').textContent = '';
form.onsubmit = oneAtATime(async () => {
  const order = Object.fromEntries(new FormData(form));
  if (await call(form.querySelector('.error'), 'POST', 'orders', {...order, quantity: Number(order.quantity), note: order.note || null})) {
    // With no customer, a second Enter cannot place the order again.
    [form.customer, form.note].filter(input => input.value === order[input.name]).forEach(input => input.value = '');
  }
});

function refresh() {
  keepLine();
  if (!document.hidden) {
    showPrinter();
  }
}
setInterval(refresh, 1000);
refresh();
