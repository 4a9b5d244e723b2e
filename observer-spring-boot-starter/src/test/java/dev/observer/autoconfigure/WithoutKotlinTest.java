package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.support.Jvm;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class WithoutKotlinTest {
    record Item(long id) {}

    static class Application {
        final List<Item> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t")
        void on(Change<Item> change) {
            heard.add(change.after());
        }

        public static void main(String[] arguments) {
            Application listener = new Application();
            try (SqliteDatabase database = new SqliteDatabase();
                    TestApp app = database.start(listener)) {
                app.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (1)");
                app.awaitDelivery();
                assertThat(listener.heard).containsExactly(new Item(1));
            }
        }
    }

    @Test
    void aJavaApplicationNeedsNoneOfItsLibraries() throws Exception {
        try (Jvm jvm = Jvm.without("jetbrains", Application.class)) {
            jvm.assertSucceeds();
        }
    }
}
