// One object's boxes and scores, as the server sends them.

export const [UNTRACKED, VISIBLE, LOST, GONE] = [0, 1, 2, 3];
const [SCORE, STATUS, COLUMNS] = [4, 5, 6]; // after x, y, width, height

const SURE_SCORE = 0.8; // a sighting that the tracker has yet to confirm scores less
const SAME_DOUBT_FRAMES = 15; // doubtful frames closer than this are one stop, not many

export class Track {
  constructor(count) {
    this.count = count;
    this.rows = new Float32Array(count * COLUMNS);
  }

  /** Take in base64 float32 rows, each led by its frame number. */
  update(encoded) {
    const text = atob(encoded);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const values = new Float32Array(bytes.buffer);
    for (let at = 0; at < values.length; at += COLUMNS + 1) {
      this.rows.set(values.subarray(at + 1, at + 1 + COLUMNS), values[at] * COLUMNS);
    }
  }

  status(frame) {
    return this.rows[frame * COLUMNS + STATUS];
  }

  score(frame) {
    return this.rows[frame * COLUMNS + SCORE];
  }

  /** Where the object is, or the best guess while it is lost. */
  box(frame) {
    const status = this.status(frame);
    const box = [...this.rows.subarray(frame * COLUMNS, frame * COLUMNS + 4)];
    return (status === VISIBLE || status === LOST) && box[2] > 0 ? box : null;
  }

  doubtful(frame) {
    const status = this.status(frame);
    return status === LOST || (status === VISIBLE && this.score(frame) < SURE_SCORE);
  }

  /** The frames worth a look: where a doubt begins, and where a long one ends in a find. */
  doubts() {
    const stops = [];
    let latest = -Infinity;
    for (let frame = 0; frame < this.count; frame++) {
      if (this.doubtful(frame)) {
        if (frame - latest > SAME_DOUBT_FRAMES) stops.push(frame);
        latest = frame;
      }
      const found = this.status(frame) === VISIBLE && this.status(frame - 1) === LOST;
      if (found && frame - stops.at(-1) > SAME_DOUBT_FRAMES) stops.push(frame);
    }
    return stops;
  }
}
