'use strict';

const byId = id => document.getElementById(id);
let source = null;
let lastEventId = '';

// Strings become text nodes, so a row's text is never read as markup.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const tag = text => element('span', {className: `tag ${text}`}, text);

async function call(method, path, body, headers) {
  byId('error').textContent = '';
  try {
    const response = await fetch(path, {method, headers: {'Content-Type': 'application/json', ...headers}, body: JSON.stringify(body)});
    if (!response.ok) {
      byId('error').textContent = (await response.json()).detail ?? `The shop answered ${response.status}.`;
    }
  } catch {
    byId('error').textContent = 'The shop cannot be reached.';
  }
}

function nextStep(order) {
  const steps = {
    NEW: ['Pay', () => call('POST', 'payments', {order: order.id}, {'Idempotency-Key': `payment-${order.id}`})],
    PAID: ['Ship', () => call('PUT', `orders/${order.id}/status/SHIPPED`)],
  };
  const [label, onclick] = steps[order.status] ?? [];
  return label ? element('button', {className: 'quiet', onclick}, label) : '';
}

function orderRow(order) {
  const note = element('input', {value: order.note ?? '', ariaLabel: `Note of order ${order.id}`,
    onchange: () => call('PUT', `orders/${order.id}/note`, {note: note.value})});
  const cells = [order.id, order.customer, `${order.quantity} × ${order.product}`, note, tag(order.status), nextStep(order)];
  return element('tr', {id: `order-${order.id}`, shown: JSON.stringify(order)}, ...cells.map(cell => element('td', {}, cell)));
}

// A row that has not changed stays where it is, so that typing in it is not interrupted.
function showOrders(orders) {
  const body = byId('orders');
  const rows = orders.map(orderRow).map(row => byId(row.id)?.shown === row.shown ? byId(row.id) : row);
  [...body.children].filter(row => !rows.includes(row)).forEach(row => row.remove());
  rows.forEach((row, index) => body.children[index] === row || body.insertBefore(row, body.children[index] ?? null));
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
  byId('line').textContent = source ? 'Disconnect' : 'Reconnect';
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

function disconnect() {
  source.close();
  source = null;
  showState('disconnected');
}

byId('line').onclick = () => source ? disconnect() : connect();
byId('savepoint').onclick = () => call('POST', 'demonstrations/savepoint');
byId('migration').onclick = () => call('POST', 'demonstrations/migration');
byId('place').onsubmit = event => {
  event.preventDefault();
  const order = Object.fromEntries(new FormData(event.target));
  call('POST', 'orders', {...order, quantity: Number(order.quantity), note: order.note || null});
};
connect();
