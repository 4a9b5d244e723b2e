package dev.observer.internal.mysql.driver;

/** Where a connection leads, and how it logs in. */
public record Endpoint(String host, int port, String user, String password, Tls tls) {

    public Endpoint as(String otherUser, String otherPassword) {
        return new Endpoint(host, port, otherUser, otherPassword, tls);
    }

    @Override
    public String toString() {
        return user + "@" + host + ":" + port;
    }
}
