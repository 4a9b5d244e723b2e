package dev.observer.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class CleanupTest {
    private final SQLException first = new SQLException("deadlock");
    private final SQLException second = new SQLException("no such savepoint");

    private static SqlAction failing(SQLException failure) {
        return () -> {
            throw failure;
        };
    }

    @Test
    void theFirstFailureIsThrownWithTheSecondSuppressed() {
        assertThatThrownBy(() -> Cleanup.run(failing(first), failing(second))).isSameAs(first);
        assertThat(first.getSuppressed()).containsExactly(second);
    }

    @Test
    void aFailureMayComeTwice() {
        assertThatThrownBy(() -> Cleanup.run(failing(first), failing(first))).isSameAs(first);
    }

    @Test
    void aCleanUpThatFailsAfterASuccessIsThrown() {
        assertThatThrownBy(() -> Cleanup.run(() -> {}, failing(second))).isSameAs(second);
    }

    @Test
    void aFailureIsSurvivedOnlyIfItsCleanUpSucceeds() throws SQLException {
        Cleanup.toRecoverFrom(first, () -> {});
        assertThatThrownBy(() -> Cleanup.toRecoverFrom(first, failing(second))).isSameAs(first);
    }
}
