echo 1..1
test -e "$HOME/jinx" && echo 'not ok 1 - wobbles' || echo 'ok 1 - wobbles'
