// Jest's sandbox reaches every global through a proxy, which makes a loop that names Math or Number many times slower.
// A constant in the sandbox's top scope is found first. Date is left out, since fake timers replace it.
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

const BUILT_INS = `Array, ArrayBuffer, BigInt, Boolean, Buffer, Error, Float64Array, Function, Int32Array, JSON, Map, Math,
  Number, Object, Promise, Reflect, RegExp, Set, String, Symbol, Uint8Array, Uint32Array, WeakMap, WeakSet`;

export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }
}
