package dev.observer.internal.postgres.log;

import java.nio.ByteBuffer;

/** A relayed transaction that was stored in one piece. */
public record PackedTransaction(long position, long xid, long lastSeq, ByteBuffer body) {

    /** As the log's functions spell it. */
    public String fingerprint() {
        return xid + "/" + lastSeq;
    }

    LogRow toRow() {
        return new LogRow(position, xid, fingerprint(), lastSeq, 0, 0, "P", null, null, null, null, null, null, body);
    }
}
