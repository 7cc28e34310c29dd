// Talks to the server: questions over HTTP, and frames over a WebSocket.

/** @typedef {import('./types.js').Header} Header */

/** The page's files lie under the token, and so does everything else. */
export const base = /** @type {HTMLScriptElement} */ (document.querySelector('script')).src;

/** @param {string} name @param {object} request @param {AbortSignal} [signal] */
async function post(name, request, signal) {
  const response = await fetch(new URL(name, base), {
    method: 'POST',
    body: JSON.stringify(request),
    signal,
    // Under the page's own policy some browsers send a null Origin, which the server refuses.
    referrerPolicy: 'strict-origin',
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {string} name @param {object} request @returns {Promise<any>} */
export const ask = async (name, request) => (await post(name, request)).json();

/**
 * Renders a still or a movie. The answer is lines of progress, and then the file.
 * @param {object} request
 * @param {(progress: {done: number, total: number, seconds_left: number}) => void} report
 * @param {AbortSignal} [signal]
 */
export async function render(request, report, signal) {
  const {body} = await post('export', request, signal);
  const reader = /** @type {ReadableStream<Uint8Array>} */ (body).getReader();
  const parts = [];
  let line = [],
    expected = -1;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    let at = 0;
    for (; expected < 0 && at < read.value.length; at++) {
      line.push(read.value[at]);
      if (read.value[at] !== 10) continue;
      const news = JSON.parse(new TextDecoder().decode(Uint8Array.from(line)));
      line = [];
      if (news.error) throw new Error(news.error);
      if ('bytes' in news) expected = news.bytes;
      else report(news);
    }
    parts.push(read.value.subarray(at));
  }
  const file = new Blob(parts);
  if (file.size !== expected) throw new Error('The download was cut short.');
  return file;
}

const PING_MS = 3000,
  SILENT_PINGS = 4,
  MAX_UNSENT_BYTES = 1 << 16;

export class FrameSocket {
  /**
   * @param {(header: Header, picture: ImageBitmap | null) => void} deliver
   * @param {() => void} onchange when the connection comes or goes
   */
  constructor(deliver, onchange) {
    this.deliver = deliver;
    this.onchange = onchange;
    this.connected = false;
    this.failures = 0;
    this.reason = '';
    this.unanswered = 0;
    this.socket = this.connect();
    // A tunnel can die without a word, as when a laptop sleeps.
    setInterval(() => {
      if (++this.unanswered > SILENT_PINGS) this.drop('');
      else if (this.connected) this.socket.send('ping');
    }, PING_MS);
  }

  connect() {
    const socket = new WebSocket(new URL('frames', base).href.replace(/^http/, 'ws'));
    /** @type {Uint8Array[][]} the picture that each pane is receiving */
    const pieces = [];
    let queue = Promise.resolve();
    socket.binaryType = 'arraybuffer';
    socket.onclose = (event) => this.drop(event.reason);
    socket.onmessage = ({data}) => {
      this.unanswered = 0;
      if (typeof data === 'string') return;
      // Decoding overlaps, but frames are shown and acknowledged in order.
      const decoding = decode(data, pieces);
      queue = queue.then(async () => {
        const {header, picture} = await decoding;
        if (socket !== this.socket || socket.readyState !== WebSocket.OPEN) return;
        socket.send('{"ack":true}');
        if (header.pane === undefined) this.greeted();
        else if (!header.more) this.deliver(header, picture);
      });
    };
    return socket;
  }

  greeted() {
    this.connected = true;
    this.failures = 0;
    this.reason = '';
    this.onchange();
  }

  /** @param {string} reason */
  drop(reason) {
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.connected = false;
    this.reason = reason || this.reason;
    this.unanswered = 0;
    setTimeout(() => (this.socket = this.connect()), Math.min(100 * 2 ** this.failures++, 2000));
    this.onchange();
  }

  /** False while a message would only wait behind others. */
  get ready() {
    return this.connected && this.socket.bufferedAmount < MAX_UNSENT_BYTES;
  }

  /** @param {object} message */
  send(message) {
    this.socket.send(JSON.stringify(message));
  }
}

/** @param {ArrayBuffer} data @param {Uint8Array[][]} pieces */
async function decode(data, pieces) {
  const length = new DataView(data).getUint32(0, true);
  /** @type {Header} */
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
  if (header.pane === undefined || header.error) return {header, picture: null};
  if (!header.offset) pieces[header.pane] = [];
  pieces[header.pane].push(new Uint8Array(data, 4 + length));
  if (header.more) return {header, picture: null};
  try {
    const file = new Blob(pieces[header.pane].splice(0));
    return {header, picture: await createImageBitmap(file, {colorSpaceConversion: 'none'})};
  } catch (error) {
    return {
      header: {...header, error: `The browser could not decode a frame: ${error}`},
      picture: null,
    };
  }
}
