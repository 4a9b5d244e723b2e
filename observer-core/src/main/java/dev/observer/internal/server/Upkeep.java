package dev.observer.internal.server;

import dev.observer.internal.log.LogDriver;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.List;

/** A server's part in keeping its log in order. Only {@link #recover} is called on the reader's thread. */
public interface Upkeep {

    /** Called before the reader tries again after a failure. The log itself may have gone. */
    void recover() throws SQLException;

    void renewClaims() throws SQLException;

    /** As {@link LogDriver#checkSchema}. */
    List<TableName> checkSchema() throws SQLException;

    /** As {@link LogDriver#whyUncaptured}. */
    String whyUncaptured();

    /** As {@link LogDriver#prune}. */
    boolean prune() throws SQLException;
}
