package dev.observer.internal.engine;

import dev.observer.internal.dialect.Capture;
import dev.observer.internal.messaging.MessageTables;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.state.InboxTable;
import dev.observer.internal.state.Storage;
import dev.observer.internal.state.StoreSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** The tables of messages of one engine's database. */
record EngineMessageTables(Engine engine, Database database) implements MessageTables {
    @Override
    public void use(TableFilter tables) {
        engine.registrations().observe(tables);
    }

    @Override
    public String name(Connection connection, MessageTable table) throws SQLException {
        return engine.requireCapture("Messaging").messageTable(connection, table);
    }

    @Override
    public StoreSql sql() {
        return engine.requireCapture("Messaging").storeSql();
    }

    @Override
    public InboxTable inbox() throws SQLException {
        Optional<Storage> storage = engine.requireCapture("Messaging").storage();
        if (storage.isEmpty()) {
            engine.lifecycle().requireStarted();
        }
        return storage.orElseThrow().inbox();
    }

    @Override
    public Optional<Storage> log() throws SQLException {
        Capture capture = database.known();
        Storage storage = capture == null ? null : capture.storage().orElse(null);
        return storage != null && storage.log().exists() ? Optional.of(storage) : Optional.empty();
    }
}
