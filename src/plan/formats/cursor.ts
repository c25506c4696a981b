import { PlanError } from '../../model/errors.ts';

const CR = 13;
/** What `first` gives for an empty line and past the end. */
export const NONE = -1;

const isPad = (code: number): boolean => code === 32 || code === 9;

/** Walks the lines of a plan without splitting it. */
export class Cursor {
  readonly text: string;
  readonly name: string;
  /** 1-based number of the current line. */
  line = 0;
  /** Where the line's content starts and ends: after `indent`, and before CRLF or LF. */
  start = 0;
  end = 0;
  /** Where the following line starts. */
  next = 0;
  done = false;
  /** How much indentation belongs to an enclosing fence, and is left out of each line. */
  indent = 0;
  /** The first line with text that had less than `indent`. */
  outdented: number | undefined = undefined;

  constructor(text: string, name: string) {
    this.text = text;
    this.name = name;
  }

  advance(): this {
    const { text, next } = this;
    if (next >= text.length) {
      if (!this.done) this.line++;
      this.done = true;
      this.start = this.end = text.length;
      return this;
    }
    let end = text.indexOf('\n', next);
    if (end < 0) end = text.length;
    this.next = end + 1;
    if (end > next && text.charCodeAt(end - 1) === CR) end--;
    let start = next;
    const margin = next + this.indent;
    while (start < margin && isPad(text.charCodeAt(start))) start++;
    this.line++;
    if (start < margin && start < end) this.outdented ??= this.line;
    this.start = start;
    this.end = end;
    return this;
  }

  get content(): string {
    return this.text.slice(this.start, this.end);
  }

  get first(): number {
    return this.start < this.end ? this.text.charCodeAt(this.start) : NONE;
  }

  /** The width of the line's own indentation. */
  get pad(): number {
    let at = this.start;
    while (isPad(this.text.charCodeAt(at))) at++;
    return at - this.start;
  }

  get blank(): boolean {
    return this.start + this.pad >= this.end;
  }

  get endsInCr(): boolean {
    return this.text.charCodeAt(this.end) === CR;
  }

  startsWith(prefix: string): boolean {
    return this.text.startsWith(prefix, this.start);
  }

  skipBlanks(): this {
    while (!this.done && this.blank) this.advance();
    return this;
  }

  /** A copy to look ahead with. */
  fork(): Cursor {
    const copy = new Cursor(this.text, this.name);
    copy.line = this.line;
    copy.start = this.start;
    copy.end = this.end;
    copy.next = this.next;
    copy.done = this.done;
    copy.indent = this.indent;
    return copy;
  }

  fail(message: string, line: number = this.line): never {
    throw new PlanError(this.name, [{ message, line }]);
  }
}

export const wholeLines = (lines: string[]): string => (lines.length ? `${lines.join('\n')}\n` : '');
