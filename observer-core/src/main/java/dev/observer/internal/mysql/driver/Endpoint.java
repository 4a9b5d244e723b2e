package dev.observer.internal.mysql.driver;

import java.nio.charset.Charset;

/** Where a connection leads, and how it logs in. */
public record Endpoint(String host, int port, String user, String password, Charset passwordCharset, Tls tls) {

    public Endpoint as(String otherUser, String otherPassword) {
        return new Endpoint(host, port, otherUser, otherPassword, passwordCharset, tls);
    }

    public Endpoint with(Tls other) {
        return new Endpoint(host, port, user, password, passwordCharset, other);
    }

    @Override
    public String toString() {
        return user + "@" + host + ":" + port;
    }
}
