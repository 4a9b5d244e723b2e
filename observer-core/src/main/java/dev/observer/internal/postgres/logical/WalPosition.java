package dev.observer.internal.postgres.logical;

/**
 * The end of a transaction in the WAL.
 *
 * @param xid the low 32 bits of its id
 * @param logged whether it may have rows in the table {@code log}, which go when it is stored
 */
record WalPosition(long lsn, long xid, boolean logged) {}
