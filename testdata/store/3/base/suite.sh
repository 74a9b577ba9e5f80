echo run >>"$HOME/runs"
echo 1..1
if grep -q broken app.txt; then echo 'not ok 1 - app works'; exit 1; fi
echo 'ok 1 - app works'
