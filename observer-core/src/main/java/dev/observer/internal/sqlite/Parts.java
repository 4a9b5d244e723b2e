package dev.observer.internal.sqlite;

import org.sqlite.SQLiteConnection;

/** The objects that work together on one physical connection. */
record Parts(
        Native sql,
        Shared shared,
        Publisher publisher,
        Surroundings surroundings,
        TempLog log,
        Recursion recursion,
        Installation installation,
        Commits commits,
        WriteLock lock) {

    static Parts of(SQLiteConnection connection, Shared shared, Publisher publisher) {
        Native sql = new Native(connection);
        Surroundings surroundings = new Surroundings(sql, shared);
        TempLog log = new TempLog(sql, shared);
        Recursion recursion = new Recursion(sql);
        Installation installation = new Installation(sql, shared, surroundings, log, recursion);
        Commits commits = new Commits(sql, shared, publisher, surroundings, installation, log);
        return new Parts(
                sql,
                shared,
                publisher,
                surroundings,
                log,
                recursion,
                installation,
                commits,
                new WriteLock(sql, surroundings, commits));
    }
}
