package dev.observer.internal.server;

import dev.observer.internal.config.ConsumerSpec;
import java.sql.Connection;
import java.sql.SQLException;

/** The claims that keep a durable consumer's tables captured while no instance runs it. */
public interface ConsumerClaims {

    /** Makes these the consumer's only claims. */
    void keep(Connection transaction, ConsumerSpec consumer) throws SQLException;

    void drop(Connection transaction, String consumer) throws SQLException;
}
