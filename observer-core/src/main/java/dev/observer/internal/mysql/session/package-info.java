/**
 * What Observer does on the application's own connections, which is only to send contexts. Start at {@link
 * dev.observer.internal.mysql.session.MysqlSession}.
 */
@NullMarked
package dev.observer.internal.mysql.session;

import org.jspecify.annotations.NullMarked;
