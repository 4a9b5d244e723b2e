package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.CatchUp;
import dev.observer.ChangeListener;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The ways in which a reader saves work lose it nothing. */
@OnDatabases
public class ReadShortcutsContract extends ContractTest {

    private static final String[] TABLES = {
        "CREATE TABLE t (id INTEGER PRIMARY KEY)", "CREATE TABLE u (id INTEGER PRIMARY KEY)"
    };

    static class Follower {
        final List<Integer> ids = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "follower")
        void on(RowChange change) {
            ids.add(change.key().get("id", Integer.class));
        }
    }

    @Test
    void smallPagesGiveEachChangeOnceAmongThoseOfAnotherTable() {
        database.execute(TABLES);
        TestApp app = start("observer.tables=t,u");
        Position position = app.observer().currentPosition();
        int others = 0;
        for (int round = 0; round < 8; round++) {
            for (int i = 0; i < round; i++) {
                app.execute("INSERT INTO u VALUES (" + others++ + ")");
            }
            String[] mixed = {
                "INSERT INTO u VALUES (" + others++ + ")",
                "INSERT INTO t VALUES (" + 2 * round + "), (" + (2 * round + 1) + ")",
                "INSERT INTO u VALUES (" + others++ + ")"
            };
            app.transaction().executeWithoutResult(status -> List.of(mixed).forEach(app.jdbc()::update));
        }
        app.execute("INSERT INTO u VALUES (-1)", "INSERT INTO u VALUES (-2)", "INSERT INTO u VALUES (-3)");
        app.awaitDelivery();

        for (int limit : List.of(1, 3, 7)) {
            List<Integer> ids = new ArrayList<>();
            CatchUp page = null;
            while (page == null || page.hasMore()) {
                page = app.observer().changesSince(page == null ? position : page.position(), limit, "t");
                assertThat(page.tooOld()).isFalse();
                page.events().forEach(event -> ids.add(((RowChange) event).key().get("id", Integer.class)));
            }
            assertThat(ids).isEqualTo(IntStream.range(0, 16).boxed().toList());
            assertThat(page.position()).isEqualTo(app.observer().currentPosition());
        }
    }

    @Test
    void aPauseOnAnotherInstanceHoldsBackWhatIsCommittedAfterIt() {
        database.execute(TABLES);
        TestApp app = start(Follower.class, "observer.tables=t,u");
        TestApp other = start("observer.tables=t,u");
        List<Integer> ids = app.bean(Follower.class).ids;
        for (int id = 0; id < 4; id++) {
            int count = id + 1;
            app.execute("INSERT INTO t VALUES (" + id + ")");
            eventually(() -> assertThat(ids).hasSize(count));
        }

        other.consumers().pause("follower");
        app.execute("INSERT INTO t VALUES (4)");
        List<Object> heard = new ArrayList<>();
        eventually(() -> {
            app.eventsSoFar().stream().filter(RowChange.class::isInstance).forEach(heard::add);
            assertThat(heard).hasSize(5);
        });
        app.awaitDelivery();

        assertThat(ids).doesNotContain(4);
        other.consumers().resume("follower");
        eventually(() -> assertThat(ids).contains(4));
    }
}
