package dev.observer.sqlite;

import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import java.util.Map;
import org.junit.jupiter.api.Test;

@OnDatabases(SQLITE)
class SqliteTypedListenerTest extends ContractTest {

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
