# A GitHub Actions workflow that extracts each repository in a job of its own, and mines them all.
# The cache holds the last run's extract, so only new fixes are read. A source that fails shows as a
# failed job, and the others are still mined. A matrix may have up to 256 jobs.
on: workflow_dispatch
jobs:
  extract:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        source: [pallets/click, pallets/flask, psf/requests]
    steps:
      - run: pip install git+URL
      - uses: actions/cache@v4
        with:
          path: "*.mbx"
          key: extract-${{ matrix.source }}@${{ github.run_id }}
          restore-keys: extract-${{ matrix.source }}@
      - run: mbhmpi extract "$SOURCE" -o "${SOURCE//\//+}.mbx"
        env:
          SOURCE: ${{ matrix.source }}
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/upload-artifact@v4
        with:
          name: extract-${{ strategy.job-index }}
          path: "*.mbx"
  mine:
    needs: extract
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: pip install git+URL
      - uses: actions/download-artifact@v4
        with:
          pattern: extract-*
          merge-multiple: true
      - run: mbhmpi mine ./*.mbx --general -o all.mbr
      - uses: actions/upload-artifact@v4
        with:
          name: pack
          path: all.mbr
