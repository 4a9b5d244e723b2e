package dev.observer.mysql;

import dev.observer.contract.ServerInboxContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Tag;

@Tag("mysql")
class MysqlInboxTest extends ServerInboxContract {

    /** With snapshot isolation where the server has it, as is the default from MariaDB 11.6.2 on. */
    @Override
    protected TestDatabase newDatabase() {
        MysqlDatabase mysql = new MysqlDatabase();
        return mysql.admin()
                        .queryForList("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")
                        .isEmpty()
                ? mysql
                : mysql.with("sessionVariables=innodb_snapshot_isolation=ON");
    }

    @Override
    protected String table() {
        return ((MysqlDatabase) database).own("observer$inbox");
    }

    @Override
    protected boolean isInsertWaiting() {
        MysqlDatabase mysql = (MysqlDatabase) database;
        return !mysql.admin()
                .queryForList(
                        "SELECT 1 FROM information_schema.processlist WHERE user = ? AND info LIKE '%INSERT%$inbox%'",
                        mysql.name())
                .isEmpty();
    }
}
