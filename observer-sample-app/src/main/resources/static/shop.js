'use strict';

const byId = id => document.getElementById(id);
let source = null;
let lastEventId = '';
let wanted = true;

// Strings become text nodes, so a row's text is never read as markup.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const tag = text => element('span', {className: `tag ${text}`}, text);

// Returns whether it succeeded.
async function call(method, path, body, headers) {
  byId('error').textContent = '';
  try {
    const response = await fetch(path, {method, headers: {'Content-Type': 'application/json', ...headers}, body: JSON.stringify(body)});
    if (!response.ok) {
      byId('error').textContent = (await response.json()).detail ?? `The shop answered ${response.status}.`;
    }
    return response.ok;
  } catch {
    byId('error').textContent = 'The shop cannot be reached.';
    return false;
  }
}

const STEPS = {
  NEW: ['Pay', id => call('POST', 'payments', {order: id}, {'Idempotency-Key': `payment-${id}`})],
  PAID: ['Ship', id => call('PUT', `orders/${id}/status/SHIPPED`)],
};

// What is typed stays until it has been saved, whatever is pushed meanwhile.
function noteField(id) {
  const input = element('input', {ariaLabel: `Note of order ${id}`});
  const warning = element('small', {role: 'alert'});
  const field = {parts: [input, warning], unsaved: false};
  let sending = null;
  async function save() {
    const note = input.value;
    if (field.unsaved && note !== sending) {
      sending = note;
      const saved = await call('PUT', `orders/${id}/note`, {note});
      sending = null;
      field.unsaved = !saved || input.value !== note;
      input.ariaInvalid = String(!saved);
      warning.textContent = saved ? '' : 'Not saved. Press Enter to try again.';
    }
  }
  input.oninput = () => field.unsaved = true;
  input.onblur = save;
  input.onkeydown = event => event.key === 'Enter' ? save() : undefined;
  field.show = note => {
    if (!field.unsaved && input.value !== note) {
      input.value = note;
    }
  };
  return field;
}

// A row is made once and then updated in place. A click on a button that is replaced under the pointer would be lost.
function orderRow({id, customer, quantity, product}) {
  const note = noteField(id);
  const status = element('span', {});
  const step = element('button', {className: 'quiet'});
  const cells = [[id], [customer], [`${quantity} × ${product}`], note.parts, [status], [step]];
  const row = element('tr', {id: `order-${id}`, note}, ...cells.map(cell => element('td', {}, ...cell)));
  row.show = order => {
    note.show(order.note ?? '');
    if (status.textContent !== order.status) {
      const [label, action] = STEPS[order.status] ?? [];
      Object.assign(status, {className: `tag ${order.status}`, textContent: order.status});
      Object.assign(step, {hidden: !label, textContent: label ?? '', onclick: () => action(id)});
    }
  };
  return row;
}

function showOrders(orders) {
  const body = byId('orders');
  const rows = orders.map(order => byId(`order-${order.id}`) ?? orderRow(order));
  [...body.children].filter(row => !rows.includes(row) && !row.note.unsaved).forEach(row => row.remove());
  rows.forEach((row, index) => {
    row.show(orders[index]);
    if (body.children[index] !== row) {
      body.insertBefore(row, body.children[index] ?? null);
    }
  });
  const total = orders[0]?.total ?? 0;
  byId('count').textContent = total > orders.length ? `: the newest ${orders.length} of ${total}` : '';
}

async function showPrinter() {
  const response = await fetch('printer').catch(() => null);
  if (response?.ok) {
    const {jammed, state, lastPrinted} = await response.json();
    const button = byId('printer');
    button.onclick = () => call('POST', jammed ? 'printer/repair' : 'printer/jam').then(showPrinter);
    button.firstChild.data = jammed ? 'Repair the printer' : 'Jam the printer';
    byId('receipts').replaceChildren(tag(state), lastPrinted ? `last printed: order ${lastPrinted}` : '');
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
  feed.children[200]?.remove();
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
  source.addEventListener('orders', event => showOrders(JSON.parse(event.data)));
  source.addEventListener('start', event => {
    if (lastEventId) {
      showChange({kind: 'MISSED', table: '', text: 'This tab was away for longer than the log is kept.'});
    }
    lastEventId = event.lastEventId;
    showState('live');
  });
  source.addEventListener('change', event => {
    lastEventId = event.lastEventId;
    showChange(JSON.parse(event.data));
  });
  showState('connecting');
}

// A browser opens only six connections to a host, so a hidden tab gives up its own, and catches up when it is shown.
function keepLine() {
  if (wanted && !document.hidden) {
    source ?? connect();
  } else {
    source?.close();
    source = null;
    showState('disconnected');
  }
}

// By the second click of a double click, Pay may have become Ship.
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
byId('savepoint').onclick = () => call('POST', 'demonstrations/savepoint');
byId('migration').onclick = () => call('POST', 'demonstrations/migration');
byId('place').onsubmit = async event => {
  event.preventDefault();
  const order = Object.fromEntries(new FormData(event.target));
  const button = event.target.querySelector('button');
  button.disabled = true;
  await call('POST', 'orders', {...order, quantity: Number(order.quantity), note: order.note || null});
  button.disabled = false;
};
setInterval(() => document.hidden || showPrinter(), 1000);
showPrinter();
keepLine();
