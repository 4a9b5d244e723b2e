package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.contract.TypedListenerContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SqliteTypedListenerTest extends TypedListenerContract {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    static class Vague {
        @ChangeListener
        void on(Change<?> change) {}
    }

    static class OfMaps {
        @ChangeListener
        void on(Change<Map<String, Object>> change) {}
    }

    @Test
    void refusesATypeThatNoRowCanBeBoundTo() {
        assertThatThrownBy(() -> start(Vague.class))
                .rootCause()
                .hasMessageContainingAll("Vague.on", "no row can be bound");
        assertThatThrownBy(() -> start(OfMaps.class)).rootCause().hasMessageContaining("no row can be bound");
    }
}
