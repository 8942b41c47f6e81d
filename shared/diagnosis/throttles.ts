export * from '../capacity/throttles.ts';
