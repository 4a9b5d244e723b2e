package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanUtils;

/** A body is read after it has left the database, so one database will do. */
class SqliteGenericMessageTest extends DatabaseTest {

    record Item(String name) {}

    record Batch<T>(List<T> items) {}

    sealed interface Event<T> {}

    record Created<X>(X subject) implements Event<X> {}

    abstract static class Batches<T> {
        final List<Object> heard = new CopyOnWriteArrayList<>();

        @InboxListener
        void accepted(Batch<T> batch) {
            heard.add(batch);
        }
    }

    static class Items extends Batches<Item> {
        @OutboxListener
        void published(Batch<Item> batch) {
            heard.add(batch);
        }

        @OutboxListener(durable = "events")
        void on(Event<Item> event) {
            heard.add(event);
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @ParameterizedTest
    @ValueSource(
            classes = {com.fasterxml.jackson.databind.ObjectMapper.class, tools.jackson.databind.json.JsonMapper.class})
    void givesAListenerItsTypeArguments(Class<?> mapper) {
        Items items = new Items();
        TestApp app = startWithTable(items, BeanUtils.instantiateClass(mapper));
        Batch<Item> batch = new Batch<>(List.of(new Item("tea")));
        Created<Item> created = new Created<>(new Item("jam"));
        app.bean(Outbox.class).publish(batch);
        app.bean(Outbox.class).publish(created);
        app.bean(Inbox.class).accept("key", batch);

        TestApp.eventually(() -> assertThat(items.heard).containsExactlyInAnyOrder(batch, batch, created));
    }

    record Refund(String name) {}

    static class Refunds {
        @OutboxListener(durable = "refunds")
        void on(Batch<Refund> batch) {}
    }

    @Test
    void givesAListenerNoMessageWithOtherTypeArguments() {
        Items items = new Items();
        TestApp app = startWithTable(items);
        Batch<Refund> refunds = new Batch<>(List.of(new Refund("tea")));
        app.bean(Outbox.class).publish(refunds);
        app.bean(Outbox.class).publish(new Created<>(new Refund("jam")));
        app.bean(Inbox.class).accept("key", refunds);
        app.bean(Outbox.class).publish(new Batch<Item>(List.of()));

        TestApp.eventually(() -> assertThat(app.bean(Inbox.class).failed())
                .singleElement()
                .satisfies(failed -> assertThat(failed.error()).contains("type arguments")));
        app.awaitDelivery();
        assertThat(items.heard).containsExactly(new Batch<>(List.of()));
        assertThat(app.consumers().deadLetters("events")).hasSize(2);
    }

    record Page<K, V>(Map<K, List<V>> rows) {}

    static class Pages {
        final List<Object> heard = new CopyOnWriteArrayList<>();

        @OutboxListener
        void on(Page<String, Batch<Item>> page) {
            heard.add(page);
        }
    }

    @Test
    void comparesNestedTypeArguments() {
        Pages pages = new Pages();
        TestApp app = startWithTable(pages);
        Page<String, Batch<Item>> items = new Page<>(Map.of("a", List.of(new Batch<>(List.of(new Item("tea"))))));
        app.bean(Outbox.class).publish(new Page<>(Map.of("a", List.of(new Batch<>(List.of(new Refund("tea")))))));
        app.bean(Outbox.class).publish(items);
        app.awaitDelivery();
        assertThat(pages.heard).containsExactly(items);
    }

    @Test
    void refusesListenersThatDifferOnlyInTypeArguments() {
        assertThatThrownBy(() -> startWithTable(new Items(), new Refunds()))
                .hasStackTraceContaining("cannot always be told apart");
    }
}
