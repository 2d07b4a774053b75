import { quote } from '@geminga/protocol';
import type { Long } from './byte-reader.ts';
import { misfit } from './misfit.ts';

/** More than any decimal that is read has. Arithmetic on longer ones would not take linear time. */
export const DIGITS_MAX = 1000;
const NUMBER = /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

export function checkInt(value: number): number {
  if ((value | 0) !== value) throw misfit(`${value} is not an integer of 32 bits`);
  return value | 0;
}

export function checkLong(value: bigint): Long {
  if (BigInt.asIntN(64, value) !== value) throw misfit('an integer has more than 64 bits');
  return toLong(value);
}

export function toLong(value: bigint): Long {
  const rounded = Number(value);
  return Number.isSafeInteger(rounded) ? rounded : value;
}

/** Big-endian, in two's complement. */
export function integerOfBytes(bytes: Buffer): bigint {
  if (bytes.length === 0 || bytes.length > DIGITS_MAX) throw misfit(`a decimal has ${bytes.length} bytes`);
  if (bytes.length <= 6) return BigInt(bytes.readIntBE(0, bytes.length));
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`));
}

/** The number that `text` spells, times ten to the power of `scale`. That must be an integer. */
export function unscaledOfText(text: string, scale: number): bigint {
  const [, sign, whole, fraction = '', exponent = '0'] = NUMBER.exec(text) ?? [];
  if (whole === undefined) throw misfit(`${quote(text)} is not a number`);
  const shift = scale + Number(exponent) - fraction.length;
  if (text.length > 2 * DIGITS_MAX || Math.abs(shift) > 2 * DIGITS_MAX) {
    throw misfit(`${quote(text)} has too many digits`);
  }
  const digits = BigInt(`${sign ?? ''}${whole}${fraction}`);
  const factor = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return digits * factor;
  if (digits % factor !== 0n) throw misfit(`${quote(text)} has more than ${scale} decimal places`);
  return digits / factor;
}

export function decimalText(unscaled: bigint, scale: number): string {
  if (unscaled < 0n) return `-${decimalText(-unscaled, scale)}`;
  const digits = String(unscaled).padStart(scale + 1, '0');
  return scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}
