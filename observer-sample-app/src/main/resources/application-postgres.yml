spring:
  datasource:
    url: ${SHOP_DATABASE_URL:jdbc:postgresql://127.0.0.1/shop}
