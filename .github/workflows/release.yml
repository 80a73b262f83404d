name: Release

on:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  create-release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes headroom*
        env:
          GH_TOKEN: ${{ github.token }}

  deploy-pages:
    if: github.ref_type == 'branch'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - run: tar -xzf headroom-site.tar.gz
      - uses: actions/upload-pages-artifact@v5
        with:
          path: headroom-site
      - id: deployment
        uses: actions/deploy-pages@v5
